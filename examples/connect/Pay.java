import tollgate.Event;
import tollgate.Tollgate;

/** Pays one action with the Java client. */
class Pay {
    public static void main(String[] arguments) {
        String url = System.getenv("TOLLGATE_URL");
        try (Tollgate client = Tollgate.builder(url, System.getenv("TOLLGATE_TOKEN"), "main").build()) {
            client.send(Event.of("profession.selected", "alder").with("profession", "miner"));
            client.publish(Event.action("alder", "mine.iron_ore", 412, 40, -7))
                    .thenAccept(result -> System.out.println("alder earned " + result.paid()))
                    .join();
        }
    }
}

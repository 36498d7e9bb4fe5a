package tollgate;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Scanner;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.LogManager;

/** Does what each line of standard input says to the Java client, and answers with a line of JSON. */
final class Driver {
    private final List<Object> failures = new CopyOnWriteArrayList<>();
    private final Map<String, Event> made = new HashMap<>();
    private final Tollgate client;

    private Driver(String[] arguments) {
        client = Tollgate.builder(arguments[0], arguments[1], arguments[2])
                .server("eu-1")
                .bufferBytes(Long.parseLong(arguments[3]))
                .timeout(Duration.ofMillis(Long.parseLong(arguments[4])))
                .caFile(arguments.length > 5 ? Path.of(arguments[5]) : null)
                .onFailure(this::onFailure)
                .build();
    }

    private void onFailure(Failure failure) {
        failures.add(Map.of(
                "id", failure.id(), "reason", failure.reason(), "message", failure.message(), "json", failure.json()));
        throw new IllegalStateException("a handler's bug must not stop the client");
    }

    public static void main(String[] arguments) {
        LogManager.getLogManager().reset();
        Driver driver = new Driver(arguments);
        Scanner lines = new Scanner(System.in, StandardCharsets.UTF_8);
        while (lines.hasNextLine()) {
            Object answer;
            try {
                answer = driver.obey(JsonReader.object(JsonReader.read(lines.nextLine())));
            } catch (TollgateException.BufferFull full) {
                answer = "full";
            } catch (CompletionException error) {
                answer = error.getCause() instanceof TollgateException.Unavailable ? "unavailable" : error.toString();
            }
            System.out.println(JsonWriter.write(answer));
        }
    }

    private Object obey(Map<String, Object> order) {
        switch ((String) order.get("do")) {
            case "send":
                Event event = event(order);
                client.send(event);
                return event.id();
            case "publish":
                return publish(event(order));
            case "player":
                return client.player((String) order.get("player")).join().map(Driver::summary).orElse(null);
            case "flush":
                return client.flush();
            case "close":
                client.close();
                return failures;
            default:
                return failures;
        }
    }

    private Event event(Map<String, Object> order) {
        if (order.get("again") instanceof String id) {
            return made.get(id);
        }
        String player = (String) order.get("player");
        Event event = order.get("action") instanceof String action
                ? Event.action(player, action, 1.5, 64, -2)
                : Event.of((String) order.get("type"), player);
        for (Map.Entry<String, Object> field : JsonReader.object(order.get("data")).entrySet()) {
            event = event.with(field.getKey(), field.getValue());
        }
        made.put(event.id(), event);
        return event;
    }

    private Object publish(Event event) {
        Result result = client.publish(event).join();
        Map<String, Object> answer = new HashMap<>();
        answer.put("id", event.id());
        answer.put("status", code(result.status()));
        answer.put("reason", result.reason());
        answer.put("outcome", code(result.outcome()));
        answer.put("events", result.events().stream().map(Result.Derived::type).toList());
        answer.put("paid", result.paid().toPlainString());
        return answer;
    }

    private static Object summary(PlayerState state) {
        String rank = state.professions().get("miner").rank();
        return List.of(state.balance().toPlainString(), rank, state.fields().get("name"));
    }

    private static String code(Enum<?> value) {
        return value == null ? null : value.name().toLowerCase(Locale.ROOT);
    }
}

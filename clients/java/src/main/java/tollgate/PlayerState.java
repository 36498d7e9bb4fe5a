package tollgate;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A player's state. {@code fields} is all of it, as the gateway gave it. */
public record PlayerState(BigDecimal balance, Map<String, Job> professions, Map<String, Object> fields) {
    public record Job(BigDecimal xp, String rank) {}

    /** One of a unique item. */
    public record Instance(String id, String item, Map<String, Object> properties) {}

    /** What a player's orders, holds, offers, auctions and bids have set aside. */
    public record Escrow(Map<String, BigDecimal> balances, Map<String, Long> items) {}

    /** An open order. {@code count} is what is left of it, and {@code until} is null if it never expires. */
    public record Order(
            String id, String side, String item, long count, BigDecimal price, String currency, Instant until) {}

    /** Goods for the game to hand over. It waits until a {@code delivery.confirmed} names its id. */
    public record Delivery(String id, String item, long count) {}

    /** Counts by item, without what is in escrow. */
    public Map<String, Long> items() {
        return byId(fields.get("items"), PlayerState::count);
    }

    /** The first 200. {@link Tollgate#instances} has them all. */
    public List<Instance> instances() {
        return each("instances", one -> new Instance(
                (String) one.get("instance"), (String) one.get("item"), JsonReader.object(one.get("properties"))));
    }

    public Escrow escrow() {
        Map<String, Object> held = JsonReader.object(fields.get("escrow"));
        return new Escrow(byId(held.get("balances"), PlayerState::amount), byId(held.get("items"), PlayerState::count));
    }

    public List<Order> orders() {
        return each("orders", order -> new Order(
                (String) order.get("order"),
                (String) order.get("side"),
                (String) order.get("item"),
                count(order.get("count")),
                amount(order.get("price")),
                (String) order.get("currency"),
                order.get("until") instanceof String until ? Instant.parse(until) : null));
    }

    /** The oldest 200. */
    public List<Delivery> deliveries() {
        return each("deliveries", due ->
                new Delivery((String) due.get("delivery"), (String) due.get("item"), count(due.get("count"))));
    }

    static PlayerState fromJson(Map<String, Object> fields) {
        Map<String, Job> jobs = byId(fields.get("professions"), json -> {
            Map<String, Object> job = JsonReader.object(json);
            return new Job(amount(job.get("xp")), (String) job.get("rank"));
        });
        return new PlayerState(amount(fields.get("balance")), jobs, fields);
    }

    private <T> List<T> each(String field, Function<Map<String, Object>, T> read) {
        return JsonReader.list(fields.get(field)).stream().map(JsonReader::object).map(read).toList();
    }

    private static <T> Map<String, T> byId(Object json, Function<Object, T> read) {
        Map<String, T> values = new LinkedHashMap<>();
        JsonReader.object(json).forEach((id, value) -> values.put(id, read.apply(value)));
        return values;
    }

    private static BigDecimal amount(Object text) {
        return new BigDecimal((String) text);
    }

    private static long count(Object number) {
        return ((BigDecimal) number).longValueExact();
    }
}

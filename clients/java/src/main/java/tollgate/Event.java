package tollgate;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;

/**
 * Something that happened. Its id and time are fixed when it is made, so it takes effect once however often it
 * is sent. {@code player} is null on the world's own events.
 */
public record Event(
        String id, String type, Instant at, String player, Map<String, Object> data, Map<String, Object> meta) {
    private static Instant last = Instant.EPOCH;

    public Event {
        Objects.requireNonNull(id, "id");
        Objects.requireNonNull(type, "type");
        Objects.requireNonNull(at, "at");
        data = Collections.unmodifiableMap(new LinkedHashMap<>(data));
        meta = Collections.unmodifiableMap(new LinkedHashMap<>(meta));
    }

    /** With a new id, at the present time. */
    public static Event of(String type, String player) {
        return new Event(UUID.randomUUID().toString(), type, now(), player, Map.of(), Map.of());
    }

    public static Event action(String player, String action, double x, double y, double z) {
        return of("action.performed", player).with("action", action).with("pos", Map.of("x", x, "y", y, "z", z));
    }

    /** Adds a field to {@code data}: a string, number, boolean, UUID, map, collection or null. */
    public Event with(String key, Object value) {
        return new Event(id, type, at, player, plus(data, key, value), meta);
    }

    public Event withMeta(String key, Object value) {
        return new Event(id, type, at, player, data, plus(meta, key, value));
    }

    /** For an id of the game's own, such as an order's number. */
    public Event withId(String id) {
        return new Event(id, type, at, player, data, meta);
    }

    /** For a world that runs on game time. */
    public Event withAt(Instant at) {
        return new Event(id, type, at, player, data, meta);
    }

    String toJson(String world, String server) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("id", id);
        fields.put("world", world);
        fields.put("type", type);
        fields.put("at", at);
        fields.put("player", player);
        fields.put("server", server);
        fields.put("data", data);
        fields.put("meta", meta.isEmpty() ? null : meta);
        fields.values().removeIf(Objects::isNull);
        return JsonWriter.write(fields);
    }

    private static Map<String, Object> plus(Map<String, Object> fields, String key, Object value) {
        Map<String, Object> more = new LinkedHashMap<>(fields);
        more.put(key, value);
        return more;
    }

    /** Each time is after the last, since an action is priced by those that are stamped before it. */
    private static synchronized Instant now() {
        Instant now = Instant.now().truncatedTo(ChronoUnit.MICROS);
        // A clock that was set back by more than this was wrong before, and is believed now.
        boolean isBehind = !now.isAfter(last) && now.plusSeconds(60).isAfter(last);
        last = isBehind ? last.plus(1, ChronoUnit.MICROS) : now;
        return last;
    }
}

package tollgate;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Map;

/** A player's state. {@code fields} is all of it, as the gateway gave it. */
public record PlayerState(BigDecimal balance, Map<String, Job> professions, Map<String, Object> fields) {
    public record Job(BigDecimal xp, String rank) {}

    static PlayerState fromJson(Map<String, Object> fields) {
        Map<String, Job> jobs = new LinkedHashMap<>();
        JsonReader.object(fields.get("professions")).forEach((name, json) -> {
            Map<String, Object> job = JsonReader.object(json);
            jobs.put(name, new Job(new BigDecimal((String) job.get("xp")), (String) job.get("rank")));
        });
        return new PlayerState(new BigDecimal((String) fields.get("balance")), jobs, fields);
    }
}

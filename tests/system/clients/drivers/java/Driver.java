package tollgate;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Scanner;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.logging.LogManager;
import java.util.stream.Stream;

/** Does what each line of standard input says to the Java client, and answers with a line of JSON. */
final class Driver {
    private final List<Object> failures = new CopyOnWriteArrayList<>();
    private final Map<String, Event> made = new HashMap<>();
    private final Tollgate client;
    private Feed feed;
    /** The feed's items, and then its error. */
    private BlockingQueue<Object> followed;

    private Driver(Map<String, Object> setup) {
        client = Tollgate.builder((String) setup.get("url"), (String) setup.get("token"), (String) setup.get("world"))
                .server((String) setup.get("server"))
                .bufferBytes(number(setup.get("buffer_bytes")))
                .timeout(Duration.ofMillis(number(setup.get("timeout_ms"))))
                .caFile(setup.get("ca_file") instanceof String path ? Path.of(path) : null)
                .onFailure(this::onFailure)
                .build();
    }

    private void onFailure(Failure failure) {
        failures.add(Map.of(
                "id", failure.id(), "reason", failure.reason(), "message", failure.message(), "json", failure.json()));
        throw new IllegalStateException("a handler's bug must not stop the client");
    }

    public static void main(String[] arguments) throws InterruptedException {
        LogManager.getLogManager().reset();
        String setup = new String(Base64.getDecoder().decode(arguments[0]), StandardCharsets.UTF_8);
        Driver driver = new Driver(JsonReader.objectOrEmpty(setup));
        Scanner lines = new Scanner(System.in, StandardCharsets.UTF_8);
        while (lines.hasNextLine()) {
            System.out.println("answer " + JsonWriter.write(driver.answer(JsonReader.objectOrEmpty(lines.nextLine()))));
        }
    }

    private Object answer(Map<String, Object> order) throws InterruptedException {
        try {
            return obey(order);
        } catch (CompletionException error) {
            if (error.getCause() instanceof TollgateException.Refused refused) {
                return Map.of("refused", refused.reason());
            }
            return Map.of("unavailable", ((TollgateException.Unavailable) error.getCause()).getMessage());
        }
    }

    private Object obey(Map<String, Object> order) throws InterruptedException {
        switch ((String) order.get("do")) {
            case "send":
                return send(order);
            case "publish":
                return publish(event(order));
            case "player":
                return client.player((String) order.get("player")).join().map(Driver::summary).orElse(null);
            case "goods":
                return goods(client.player((String) order.get("player")).join().orElseThrow());
            case "reads":
                return reads(order);
            case "flush":
                return client.flush();
            case "token":
                client.setToken((String) order.get("token"));
                return null;
            case "follow":
                follow(order);
                return null;
            case "next":
                return next(number(order.get("count")));
            case "close":
                client.close();
                return failures;
            case "failures":
                return failures;
            default:
                throw new IllegalArgumentException("there is no order " + order.get("do"));
        }
    }

    private List<String> send(Map<String, Object> order) {
        List<String> taken = new ArrayList<>();
        try {
            while (taken.size() < number(order.getOrDefault("count", 1))) {
                Event event = event(order);
                client.send(event);
                taken.add(event.id());
            }
        } catch (TollgateException.BufferFull expected) {
            // The answer is those that fitted.
        }
        return taken;
    }

    private void follow(Map<String, Object> order) {
        if (feed != null) {
            feed.close();
        }
        BlockingQueue<Object> items = new LinkedBlockingQueue<>();
        followed = items;
        feed = client.follow()
                .from((String) order.get("from"))
                .player((String) order.get("player"))
                .types(JsonReader.list(order.get("types")).toArray(String[]::new))
                .start(item -> items.add(Map.of("resume", item.resume(), "event", item.event())));
        feed.ended().whenComplete((nothing, error) -> items.add(error == null ? "stopped" : error));
    }

    private List<Object> next(long count) throws InterruptedException {
        List<Object> items = new ArrayList<>();
        while (items.size() < count) {
            Object item = followed.take();
            if (item instanceof CompletionException error) {
                throw error;
            }
            items.add(item);
        }
        return items;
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

    private Object reads(Map<String, Object> order) {
        String player = (String) order.get("player");
        String id = (String) order.get("id");
        int page = (int) number(order.get("page"));
        return Stream.of(
                        client.shop(player, page),
                        client.market(page),
                        client.orderBook((String) order.get("item"), (String) order.get("currency")),
                        client.auctions((String) order.get("lot"), page),
                        client.group(id),
                        client.instance(id),
                        client.instances(player, page))
                .map(read -> read.join().orElse(null))
                .toList();
    }

    private static Object goods(PlayerState state) {
        Map<String, String> balances = new HashMap<>();
        state.escrow().balances().forEach((currency, amount) -> balances.put(currency, amount.toPlainString()));
        Stream<?> instances = state.instances().stream().map(one -> List.of(one.id(), one.item(), one.properties()));
        Stream<?> orders = state.orders().stream().map(one -> List.of(
                one.id(), one.side(), one.item(), one.count(), one.price().toPlainString(), one.currency(),
                one.until() != null));
        Stream<?> deliveries = state.deliveries().stream().map(one -> List.of(one.id(), one.item(), one.count()));
        return Map.of(
                "items", state.items(),
                "instances", instances.toList(),
                "escrow", List.of(balances, state.escrow().items()),
                "orders", orders.toList(),
                "deliveries", deliveries.toList());
    }

    private static Object summary(PlayerState state) {
        String rank = state.professions().get("miner").rank();
        return List.of(state.balance().toPlainString(), rank, state.fields().get("name"));
    }

    private static long number(Object value) {
        return ((Number) value).longValue();
    }

    private static String code(Enum<?> value) {
        return value == null ? null : value.name().toLowerCase(Locale.ROOT);
    }
}

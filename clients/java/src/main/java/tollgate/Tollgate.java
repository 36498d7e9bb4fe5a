package tollgate;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import tollgate.TollgateException.Refused;
import tollgate.TollgateException.Unavailable;

/**
 * One game server's link to one world. Any thread may use it, and only {@link #flush} and {@link #close} wait for
 * the gateway. Futures complete on other threads than the caller's.
 */
public final class Tollgate implements AutoCloseable {
    private final String world;
    private final String server;
    private final Duration timeout;
    private final Http http;
    private final Outbox outbox;

    // These are guarded by `feeds`.
    private final Set<Feed> feeds = new HashSet<>();
    private boolean isClosed;

    private Tollgate(Builder builder) {
        world = builder.world;
        server = builder.server;
        timeout = builder.timeout;
        http = new Http(builder.url, builder.token, builder.caFile);
        outbox = new Outbox(http, new Spool(builder.spool, world, server), builder.bufferBytes, builder.onFailure);
    }

    public static Builder builder(String url, String token, String world) {
        return new Builder(url, token, world);
    }

    /**
     * Writes the event to the spool and returns at once, or throws {@link TollgateException.BufferFull} or
     * {@link TollgateException.SpoolFailed}.
     */
    public void send(Event event) {
        outbox.add(event.id(), line(event));
    }

    /**
     * As {@link #send}, with a future for what the rules make of the event. If that fails with {@link Unavailable},
     * the event is still on its way: publish the same one to learn its outcome.
     */
    public CompletableFuture<Result> publish(Event event) {
        byte[] line = line(event);
        CompletableFuture<Result> result = new CompletableFuture<>();
        outbox.addAwaited(event.id(), line).whenCompleteAsync((stored, error) -> {
            if (error != null) {
                result.completeExceptionally(error);
            } else if (stored.status() == Result.Status.REJECTED) {
                result.complete(stored);
            } else {
                // The outcome is fetched outside the queue, so that slow rules hold up no other event.
                Backoff.retry(() -> outcome(line, stored.status()), result);
            }
        });
        return inTime(result, () -> lateness(event)).exceptionally(error -> {
            String stored = "the event " + event.id() + " is stored, and its outcome is not known: ";
            Throwable cause = Http.unwrap(error);
            throw new CompletionException(
                    cause instanceof Refused ? new Unavailable(stored + cause.getMessage()) : cause);
        });
    }

    /** Empty for a player with no event yet. To count events that are still queued, {@link #flush} first. */
    public CompletableFuture<Optional<PlayerState>> player(String player) {
        return read("/players/" + Http.encode(player), PlayerState::fromJson);
    }

    /** A page of what the shop buys and sells, from 1. Unless {@code player} is null, prices and limits are theirs. */
    public CompletableFuture<Optional<Map<String, Object>>> shop(String player, int page) {
        return read("/shop?page=" + page + parameter("&player=", player));
    }

    /** A page of the best prices, for each item and currency. */
    public CompletableFuture<Optional<Map<String, Object>>> market(int page) {
        return read("/market?page=" + page);
    }

    /** What is wanted and offered of one item, by price. A null {@code currency} is the book's own. */
    public CompletableFuture<Optional<Map<String, Object>>> orderBook(String item, String currency) {
        return read("/market/" + Http.encode(item) + parameter("?currency=", currency));
    }

    /** A page of the open auctions, those that end soonest first. A null {@code item} stands for all. */
    public CompletableFuture<Optional<Map<String, Object>>> auctions(String item, int page) {
        return read("/auctions?page=" + page + parameter("&item=", item));
    }

    /** A group's bank, members and roles. Empty where there is no such group. */
    public CompletableFuture<Optional<Map<String, Object>>> group(String group) {
        return read("/groups/" + Http.encode(group));
    }

    /** One of a unique item, with its holder and earlier owners. Empty where there is no such one. */
    public CompletableFuture<Optional<Map<String, Object>>> instance(String instance) {
        return read("/instances/" + Http.encode(instance));
    }

    /** A page of a player's instances. */
    public CompletableFuture<Optional<Map<String, Object>>> instances(String player, int page) {
        return read("/players/" + Http.encode(player) + "/instances?page=" + page);
    }

    /** The world's feed, as in {@code follow().types("payout.issued").start(item -> ...)}. */
    public Feed.Builder follow() {
        return new Feed.Builder(http, worldPath() + "/feed", this::keep);
    }

    /** Changes the key for every request from now on. Events that the old one held up go at once. */
    public void setToken(String token) {
        http.setToken(token);
        outbox.hurry();
    }

    /** Waits until all that is queued now has an answer, and says whether it has. */
    public boolean flush() {
        return outbox.flush(timeout);
    }

    @Override
    public void close() {
        close(timeout);
    }

    /**
     * Ends the feeds, and flushes until the timeout or a refusal. What is left stays in the spool for the next start,
     * and {@link Builder#onFailure} hears of it as {@code unsent}.
     */
    public void close(Duration timeout) {
        synchronized (feeds) {
            isClosed = true;
            List.copyOf(feeds).forEach(Feed::close);
        }
        outbox.close(timeout);
    }

    private void keep(Feed feed) {
        synchronized (feeds) {
            if (isClosed) {
                throw new IllegalStateException("the client is closed");
            }
            feeds.add(feed);
        }
        feed.ended().whenComplete((nothing, error) -> {
            synchronized (feeds) {
                feeds.remove(feed);
            }
        });
    }

    private CompletableFuture<Optional<Map<String, Object>>> read(String path) {
        return read(path, Function.identity());
    }

    private <T> CompletableFuture<Optional<T>> read(String path, Function<Map<String, Object>, T> parse) {
        CompletableFuture<Optional<T>> answer = new CompletableFuture<>();
        Backoff.retry(() -> http.get(worldPath() + path).thenApply(parse).thenApply(Optional::of), answer);
        return inTime(answer, () -> "the answer to " + path + " did not come in time").exceptionally(error -> {
            if (Http.unwrap(error) instanceof Refused refused && refused.reason().equals("not_found")) {
                return Optional.empty();
            }
            throw new CompletionException(Http.unwrap(error));
        });
    }

    private static String parameter(String prefix, String value) {
        return value == null ? "" : prefix + Http.encode(value);
    }

    private byte[] line(Event event) {
        return event.toJson(world, server).getBytes(UTF_8);
    }

    private String worldPath() {
        return "/v1/worlds/" + Http.encode(world);
    }

    private String lateness(Event event) {
        TollgateException problem = outbox.problem();
        String cause = problem == null ? "no answer came in time" : problem.getMessage();
        return "the event " + event.id() + " is still on its way: " + cause;
    }

    private CompletableFuture<Result> outcome(byte[] line, Result.Status status) {
        return http.post(List.of(line), "?wait=true").thenApply(results -> {
            Result result = results.get(0);
            if (result.outcome() == null) {
                throw new Unavailable("the event is stored, and has no outcome yet");
            }
            return new Result(status, null, null, result.outcome(), result.events());
        });
    }

    private <T> CompletableFuture<T> inTime(CompletableFuture<T> future, Supplier<String> whenLate) {
        // Async, or a caller's callback would run on the JDK's one timer thread.
        return future.orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS).exceptionallyAsync(error -> {
            boolean isLate = error instanceof TimeoutException;
            throw new CompletionException(isLate ? new Unavailable(whenLate.get()) : error);
        });
    }

    public static final class Builder {
        private final String url;
        private final String token;
        private final String world;
        private String server;
        private Path caFile;
        private Path spool;
        private long bufferBytes = 32 * 1024 * 1024;
        private Duration timeout = Duration.ofSeconds(30);
        private Consumer<Failure> onFailure;

        private Builder(String url, String token, String world) {
            this.url = Objects.requireNonNull(url, "url");
            this.token = Objects.requireNonNull(token, "token");
            this.world = Objects.requireNonNull(world, "world");
        }

        /** Names this game server, where several feed one world. */
        public Builder server(String server) {
            this.server = server;
            return this;
        }

        /** Over HTTPS, trusts the certificates in this PEM file, and not the JDK's authorities. */
        public Builder caFile(Path caFile) {
            this.caFile = caFile;
            return this;
        }

        /**
         * Where events wait on disk for their answers. By default that is {@code TOLLGATE_SPOOL}, or else
         * {@code tollgate-spool} in the working directory.
         */
        public Builder spool(Path spool) {
            this.spool = spool;
            return this;
        }

        public Builder bufferBytes(long bufferBytes) {
            this.bufferBytes = bufferBytes;
            return this;
        }

        /** How long a caller waits. Queued events are tried for as long as the client is open. */
        public Builder timeout(Duration timeout) {
            this.timeout = timeout;
            return this;
        }

        /** Hears of every event not known to be stored. It runs on the sending thread, so it must not block. */
        public Builder onFailure(Consumer<Failure> onFailure) {
            this.onFailure = onFailure;
            return this;
        }

        /**
         * The client first sends what earlier ones left in the spool. Throws {@link TollgateException.SpoolFailed} if
         * it cannot use that.
         */
        public Tollgate build() {
            return new Tollgate(this);
        }
    }
}

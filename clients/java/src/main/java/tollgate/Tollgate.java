package tollgate;

import java.lang.System.Logger.Level;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import tollgate.TollgateException.Refused;
import tollgate.TollgateException.Unavailable;

/**
 * One game server's link to one world. Any thread may use it, and only {@link #flush} and {@link #close} block.
 * Futures complete on other threads than the caller's.
 */
public final class Tollgate implements AutoCloseable {
    private final String world;
    private final String server;
    private final Duration timeout;
    private final Http http;
    private final Outbox outbox;

    private Tollgate(Builder builder) {
        world = builder.world;
        server = builder.server;
        timeout = builder.timeout;
        http = new Http(builder.url, builder.token, builder.caFile);
        outbox = new Outbox(http, builder.bufferBytes, builder.onFailure);
    }

    public static Builder builder(String url, String token, String world) {
        return new Builder(url, token, world);
    }

    /** Queues the event and returns at once, or throws {@link TollgateException.BufferFull}. */
    public void send(Event event) {
        outbox.add(event.id(), event.toJson(world, server));
    }

    /**
     * As {@link #send}, with a future for what the rules make of the event. If that fails with {@link Unavailable},
     * the event is still on its way: publish the same one to learn its outcome.
     */
    public CompletableFuture<Result> publish(Event event) {
        String line = event.toJson(world, server);
        CompletableFuture<Result> result = new CompletableFuture<>();
        outbox.add(event.id(), line).whenCompleteAsync((stored, error) -> {
            if (error != null) {
                result.completeExceptionally(error);
            } else if (stored.status() == Result.Status.REJECTED) {
                result.complete(stored);
            } else {
                // The outcome is fetched outside the queue, so that slow rules hold up no other event.
                Http.retry(() -> outcome(line, stored.status()), result);
            }
        });
        return inTime(result, "the outcome of the event " + event.id());
    }

    /** Empty for a player with no event yet. To count events that are still queued, {@link #flush} first. */
    public CompletableFuture<Optional<PlayerState>> player(String player) {
        String path = "/v1/worlds/" + segment(world) + "/players/" + segment(player);
        CompletableFuture<Optional<PlayerState>> state = new CompletableFuture<>();
        Http.retry(() -> http.get(path).thenApply(json -> Optional.of(PlayerState.fromJson(json))), state);
        return inTime(state, "the player's state").exceptionally(error -> {
            if (Http.unwrap(error) instanceof Refused refused && refused.reason().equals("not_found")) {
                return Optional.empty();
            }
            throw new CompletionException(Http.unwrap(error));
        });
    }

    /** Waits until all that is queued now has an answer, and says whether it has. */
    public boolean flush() {
        return outbox.flush(timeout);
    }

    @Override
    public void close() {
        close(timeout);
    }

    /** Flushes. What is left after the timeout goes to {@link Builder#onFailure} as {@code unsent}. */
    public void close(Duration timeout) {
        outbox.close(timeout);
    }

    private CompletableFuture<Result> outcome(String line, Result.Status status) {
        return http.post(List.of(line), "?wait=true").thenApply(results -> {
            Result result = results.get(0);
            if (result.outcome() == null) {
                throw new Unavailable("the event is stored, and has no outcome yet");
            }
            return new Result(status, null, null, result.outcome(), result.events());
        });
    }

    private <T> CompletableFuture<T> inTime(CompletableFuture<T> future, String what) {
        // Async, or a caller's callback would run on the JDK's one timer thread.
        return future.orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS).exceptionallyAsync(error -> {
            boolean isLate = error instanceof TimeoutException;
            throw new CompletionException(isLate ? new Unavailable(what + " did not come in time") : error);
        });
    }

    private static String segment(String id) {
        return URLEncoder.encode(id, StandardCharsets.UTF_8).replace("+", "%20");
    }

    public static final class Builder {
        private final String url;
        private final String token;
        private final String world;
        private String server;
        private Path caFile;
        private long bufferBytes = 32 * 1024 * 1024;
        private Duration timeout = Duration.ofSeconds(30);
        private Consumer<Failure> onFailure = failure -> Http.LOG.log(Level.ERROR, failure);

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

        public Tollgate build() {
            return new Tollgate(this);
        }
    }
}

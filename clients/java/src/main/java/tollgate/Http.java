package tollgate;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.lang.System.Logger.Level;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import tollgate.TollgateException.Refused;
import tollgate.TollgateException.Unavailable;

/** Requests to the gateway, and when to try them again. No thread waits on one. */
final class Http {
    static final System.Logger LOG = System.getLogger("tollgate");

    private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(30);
    private static final long FIRST_PAUSE_MS = 50;
    private static final long MAX_PAUSE_MS = 2000;
    private static final long MAX_RETRY_AFTER_S = 300;

    private final HttpClient client;
    private final String url;
    private final String authorization;

    /** With no {@code caFile}, HTTPS trusts the JDK's authorities. */
    Http(String url, String token, Path caFile) {
        if (!url.matches("https?://.+") || URI.create(url).getHost() == null) {
            throw new IllegalArgumentException("the gateway's URL is not like http://host:7480");
        }
        if (!token.matches("[ -~]*")) {
            throw new IllegalArgumentException("the token holds a line end or another character that no token has");
        }
        this.url = url.replaceAll("/+$", "");
        this.authorization = "Bearer " + token;
        HttpClient.Builder builder =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(Duration.ofSeconds(5));
        this.client = (caFile == null ? builder : builder.sslContext(Trust.only(caFile))).build();
    }

    CompletableFuture<Map<String, Object>> get(String path) {
        return call(path, HttpRequest.newBuilder());
    }

    CompletableFuture<List<Result>> post(List<String> lines, String query) {
        HttpRequest.Builder request = HttpRequest.newBuilder()
                .header("Content-Type", "application/x-ndjson")
                .POST(HttpRequest.BodyPublishers.ofString(String.join("\n", lines)));
        return call("/v1/events" + query, request).thenApply(answer -> {
            List<?> results = JsonReader.list(answer.get("results"));
            if (results.size() != lines.size()) {
                throw new Unavailable("the answer does not have a result for each event");
            }
            return results.stream().map(Result::fromJson).toList();
        });
    }

    /** Repeats {@code attempt} until it is answered or refused, or something else completes {@code result}. */
    static <T> void retry(Supplier<CompletableFuture<T>> attempt, CompletableFuture<T> result) {
        retry(attempt, result, FIRST_PAUSE_MS);
    }

    static Throwable unwrap(Throwable error) {
        return error instanceof CompletionException ? error.getCause() : error;
    }

    private static <T> void retry(
            Supplier<CompletableFuture<T>> attempt, CompletableFuture<T> result, long pauseMs) {
        if (result.isDone()) {
            return;
        }
        attempt.get().whenComplete((value, wrapped) -> {
            Throwable error = unwrap(wrapped);
            if (error == null) {
                result.complete(value);
            } else if (error instanceof Refused) {
                result.completeExceptionally(error);
            } else {
                if (pauseMs == FIRST_PAUSE_MS) {
                    LOG.log(Level.WARNING, "no answer from the gateway, so trying again: " + error);
                }
                long askedMs = error instanceof Unavailable busy ? busy.retryAfter.toMillis() : 0;
                // The jitter keeps many game servers from coming back in step.
                long waitMs = askedMs + ThreadLocalRandom.current().nextLong(pauseMs / 2, pauseMs);
                CompletableFuture.delayedExecutor(waitMs, MILLISECONDS)
                        .execute(() -> retry(attempt, result, Math.min(2 * pauseMs, MAX_PAUSE_MS)));
            }
        });
    }

    private CompletableFuture<Map<String, Object>> call(String path, HttpRequest.Builder request) {
        request.uri(URI.create(url + path)).header("Authorization", authorization).timeout(REQUEST_TIMEOUT);
        return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                // The request's own timeout ends when the headers arrive.
                .orTimeout(2 * REQUEST_TIMEOUT.toMillis(), MILLISECONDS)
                .thenApply(Http::answer);
    }

    private static Map<String, Object> answer(HttpResponse<String> response) {
        int status = response.statusCode();
        Map<String, Object> answer = object(response.body());
        boolean isAnswer = status == 200 || status == 207 || status == 422;
        if (isAnswer && !answer.isEmpty()) {
            return answer;
        }
        String message = "the gateway answered " + status + ": " + answer.getOrDefault("detail", "no more is known");
        if (isAnswer || status == 408 || status == 429 || status >= 500) {
            String asked = response.headers().firstValue("Retry-After").orElse("");
            long seconds = asked.matches("\\d{1,18}") ? Long.parseLong(asked) : 0;
            throw new Unavailable(message, Duration.ofSeconds(Math.min(seconds, MAX_RETRY_AFTER_S)));
        }
        throw new Refused(String.valueOf(answer.getOrDefault("reason", "http_" + status)), message);
    }

    private static Map<String, Object> object(String body) {
        try {
            return JsonReader.object(JsonReader.read(body));
        } catch (IllegalArgumentException notJson) {
            return Map.of();
        }
    }
}

package tollgate;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import tollgate.TollgateException.BufferFull;
import tollgate.TollgateException.Refused;
import tollgate.TollgateException.Unavailable;

/** The buffer, and the thread that empties it: in order, one request at a time. */
final class Outbox {
    private static final int BATCH_EVENTS = 1000;
    /** Under the 1 MiB at which proxies often stop. */
    private static final int BATCH_BYTES = 512 * 1024;

    private record Entry(String id, String line, CompletableFuture<Result> stored) {}

    private final Http http;
    private final Consumer<Failure> onFailure;
    private final Thread sender = new Thread(this::run, "tollgate");

    // Only the sending thread uses this.
    private long batchBytes = BATCH_BYTES;

    // These are guarded by `this`. An entry stays in the queue until it is answered.
    private final Deque<Entry> entries = new ArrayDeque<>();
    private long room;
    private CompletableFuture<Result> newest = CompletableFuture.completedFuture(null);
    private CompletableFuture<List<Result>> request = new CompletableFuture<>();
    private boolean isClosed;
    private boolean isAbandoned;

    Outbox(Http http, long mostBytes, Consumer<Failure> onFailure) {
        this.http = http;
        this.room = mostBytes;
        this.onFailure = onFailure;
        sender.setDaemon(true);
        sender.start();
    }

    synchronized CompletableFuture<Result> add(String id, String line) {
        if (isClosed) {
            throw new IllegalStateException("the client is closed");
        }
        if (line.length() > room) {
            throw new BufferFull(entries.size());
        }
        room -= line.length();
        newest = new CompletableFuture<>();
        entries.add(new Entry(id, line, newest));
        notifyAll();
        return newest;
    }

    boolean flush(Duration timeout) {
        try {
            newest().get(timeout.toMillis(), TimeUnit.MILLISECONDS);
            return true;
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            return false;
        } catch (ExecutionException | TimeoutException unanswered) {
            return false;
        }
    }

    void close(Duration timeout) {
        synchronized (this) {
            isClosed = true;
            notifyAll();
        }
        flush(timeout);
        synchronized (this) {
            isAbandoned = true;
            request.cancel(false);
        }
        // The process may end next, so what is left must be reported first, even if this thread is interrupted.
        if (Thread.currentThread() != sender) {
            newest().exceptionally(unsent -> null).join();
        }
    }

    private synchronized CompletableFuture<Result> newest() {
        return newest;
    }

    private void run() {
        try {
            while (true) {
                CompletableFuture<List<Result>> answer = new CompletableFuture<>();
                List<String> lines = nextBatch(answer);
                if (lines.isEmpty()) {
                    break;
                }
                Http.retry(() -> http.post(lines, ""), answer);
                List<Result> results = results(answer, lines.size());
                // A proxy takes less than this.
                if (lines.size() > 1 && "http_413".equals(results.get(0).reason())) {
                    batchBytes = lines.stream().mapToLong(String::length).sum() / 2;
                } else {
                    results.forEach(this::settleOldest);
                }
            }
        } catch (CancellationException | InterruptedException stopped) {
            Http.LOG.log(Level.WARNING, "stopped before the gateway had answered every event");
        } finally {
            abandon();
        }
    }

    private synchronized List<String> nextBatch(CompletableFuture<List<Result>> answer)
            throws InterruptedException {
        while (entries.isEmpty() && !isClosed) {
            wait();
        }
        request = answer;
        List<String> lines = new ArrayList<>();
        long bytes = 0;
        for (Entry entry : entries) {
            bytes += entry.line().length();
            if (isAbandoned || lines.size() == BATCH_EVENTS || (bytes > batchBytes && !lines.isEmpty())) {
                break;
            }
            lines.add(entry.line());
        }
        return lines;
    }

    private static List<Result> results(CompletableFuture<List<Result>> answer, int count) {
        try {
            return answer.join();
        } catch (CompletionException error) {
            // Every other error is tried again.
            Refused refused = (Refused) error.getCause();
            Result each = new Result(Result.Status.REJECTED, refused.reason(), refused.getMessage(), null, List.of());
            return Collections.nCopies(count, each);
        }
    }

    private void settleOldest(Result result) {
        Entry entry = takeOldest();
        if (result.status() == Result.Status.REJECTED) {
            report(new Failure(entry.id(), result.reason(), result.message(), entry.line()));
        }
        entry.stored().complete(result);
    }

    private void abandon() {
        synchronized (this) {
            isClosed = true;
        }
        String message = "the client closed before this had an answer; it is safe to send it unchanged";
        Unavailable unsent = new Unavailable(message);
        for (Entry entry = takeOldest(); entry != null; entry = takeOldest()) {
            report(new Failure(entry.id(), "unsent", message, entry.line()));
            entry.stored().completeExceptionally(unsent);
        }
    }

    private synchronized Entry takeOldest() {
        Entry entry = entries.poll();
        room += entry == null ? 0 : entry.line().length();
        return entry;
    }

    private void report(Failure failure) {
        try {
            onFailure.accept(failure);
        } catch (RuntimeException | Error thrown) {
            // Errors are caught too: a plugin that is being unloaded throws NoClassDefFoundError, and `close` is waiting.
            Http.LOG.log(Level.ERROR, "onFailure threw, for " + failure, thrown);
        }
    }
}

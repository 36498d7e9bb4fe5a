package tollgate;

import java.time.Duration;

/** Why a call has no result. */
public abstract sealed class TollgateException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private TollgateException(String message) {
        super(message);
    }

    /** The event was not taken, as too many others are waiting for the gateway. */
    public static final class BufferFull extends TollgateException {
        private static final long serialVersionUID = 1;

        BufferFull(int events) {
            super("the buffer is full, with " + events + " events");
        }
    }

    /** There was no answer in time. The event may still take effect, and it is safe to publish it again. */
    public static final class Unavailable extends TollgateException {
        private static final long serialVersionUID = 1;

        final Duration retryAfter;

        Unavailable(String message) {
            this(message, Duration.ZERO);
        }

        Unavailable(String message, Duration retryAfter) {
            super(message);
            this.retryAfter = retryAfter;
        }
    }

    /** The gateway turned the whole request down, and would do so again. */
    public static final class Refused extends TollgateException {
        private static final long serialVersionUID = 1;

        private final String reason;

        Refused(String reason, String message) {
            super(message);
            this.reason = reason;
        }

        public String reason() {
            return reason;
        }
    }
}

package dev.loadline.core;

/** How admitted work ended, which decides what its duration says about load. */
public enum Outcome {
    SUCCESS,
    /** Ended in an error of the service's own. Evidence of overload only if it was slow. */
    FAILED,
    /** Ran past its deadline. */
    TIMED_OUT,
    /** Says nothing about load: it was cancelled, or was the caller's mistake. */
    IGNORED;

    /** The outcome that an HTTP response status stands for. */
    public static Outcome ofStatus(int status) {
        if (status == 101) {
            return IGNORED;
        }
        if (status < 400) {
            return SUCCESS;
        }
        if (status < 500) {
            return IGNORED;
        }
        return status == 504 ? TIMED_OUT : FAILED;
    }
}

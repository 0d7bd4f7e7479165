package dev.loadline.shedding;

import dev.loadline.core.Outcome;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Time;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The permit of a request that the gate neither limits nor counts. */
final class Bypass implements GatePermit {
    private final RequestContext context;
    private final Time time;
    private final AtomicReference<@Nullable Cap> cap;

    /** The cap, if there is one, has already been entered. */
    Bypass(RequestContext context, @Nullable Cap cap, Time time) {
        this.context = context;
        this.time = time;
        this.cap = new AtomicReference<>(cap);
    }

    @Override
    public RequestContext context() {
        return context;
    }

    @Override
    public void release(Outcome outcome) {
        Cap held = cap.getAndSet(null);
        if (held != null) {
            held.leave();
        }
    }

    @Override
    public void abandon(Runnable afterGrace) {
        release(Outcome.IGNORED);
        time.schedule(0, afterGrace);
    }
}

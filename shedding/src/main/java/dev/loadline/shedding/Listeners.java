package dev.loadline.shedding;

import static java.util.Objects.requireNonNull;

import dev.loadline.core.Outcome;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.core.internal.Faults;
import dev.loadline.limiter.LimitChange;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** The gate's listeners as one, with their faults contained. */
final class Listeners implements GateListener {
    private final List<GateListener> all = new CopyOnWriteArrayList<>();
    private final Faults faults = new Faults(Gate.class, "A gate listener");

    void add(GateListener listener) {
        all.add(requireNonNull(listener));
    }

    void remove(GateListener listener) {
        all.remove(listener);
    }

    @Override
    public void onAdmitted(RequestContext request, long waitedNanos) {
        if (!all.isEmpty()) {
            tell(listener -> listener.onAdmitted(request, waitedNanos));
        }
    }

    @Override
    public void onRejected(RequestContext request, Rejection rejection) {
        tell(listener -> listener.onRejected(request, rejection));
    }

    @Override
    public void onCompleted(RequestContext request, Outcome outcome) {
        if (!all.isEmpty()) {
            tell(listener -> listener.onCompleted(request, outcome));
        }
    }

    @Override
    public void onLimitChanged(LimitChange change) {
        tell(listener -> listener.onLimitChanged(change));
    }

    @Override
    public void onSettingsChanged(Mode mode) {
        tell(listener -> listener.onSettingsChanged(mode));
    }

    private void tell(Consumer<GateListener> event) {
        for (GateListener listener : all) {
            faults.contain(() -> event.accept(listener));
        }
    }
}

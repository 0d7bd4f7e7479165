package dev.loadline.retry;

import static java.util.Objects.requireNonNull;

import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Passes a body on, notices its end, and can end it early. The lock keeps that from overlapping another signal. */
final class JdkBody<T> implements HttpResponse.BodySubscriber<T>, Flow.Subscription {
    private final HttpResponse.BodySubscriber<T> reader;
    private final Runnable onEnd;
    private final ReentrantLock lock = new ReentrantLock();
    private volatile Flow.@Nullable Subscription source;
    private boolean ended;
    private @Nullable Throwable abortedBy;

    JdkBody(HttpResponse.BodySubscriber<T> reader, Runnable onEnd) {
        this.reader = reader;
        this.onEnd = onEnd;
    }

    void abort(Throwable why) {
        signal(false, () -> abortedBy = why);
        if (source != null) {
            onError(why);
            cancel();
        }
    }

    @Override
    public CompletionStage<T> getBody() {
        return reader.getBody();
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
        signal(false, () -> {
            source = subscription;
            reader.onSubscribe(this);
            if (abortedBy != null) {
                abort(abortedBy);
            }
        });
    }

    @Override
    public void onNext(List<ByteBuffer> buffers) {
        signal(false, () -> reader.onNext(buffers));
    }

    @Override
    public void onError(Throwable failure) {
        signal(true, () -> reader.onError(failure));
    }

    @Override
    public void onComplete() {
        signal(true, reader::onComplete);
    }

    @Override
    public void request(long count) {
        requireNonNull(source).request(count);
    }

    @Override
    public void cancel() {
        onEnd.run();
        requireNonNull(source).cancel();
    }

    private void signal(boolean last, Runnable signal) {
        if (last) {
            onEnd.run();
        }
        lock.lock();
        try {
            if (!ended) {
                ended = last;
                signal.run();
            }
        } finally {
            lock.unlock();
        }
    }
}

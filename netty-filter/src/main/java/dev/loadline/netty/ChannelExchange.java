package dev.loadline.netty;

import static java.util.Objects.requireNonNull;

import dev.loadline.core.Admission;
import dev.loadline.core.Decision;
import dev.loadline.core.Headers;
import dev.loadline.core.Outcome;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Ticket;
import dev.loadline.shedding.ClientWait;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.GatePermit;
import dev.loadline.shedding.Replies;
import dev.loadline.shedding.Reply;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpChunkedInput;
import io.netty.util.AttributeKey;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The life of one request on a channel, from its admission to its response. All state belongs to the event loop. */
final class ChannelExchange implements Exchange {
    static final AttributeKey<ChannelExchange> CURRENT = AttributeKey.valueOf(ChannelExchange.class, "current");

    private enum State {
        WAITING,
        /** The handler has the request. */
        RUNNING,
        /** The handler has answered. */
        ANSWERED,
        /** Loadline has answered, and the handler is not involved. */
        REFUSED,
        /** Loadline has answered while the handler was running. Nothing more may be written on this channel. */
        OVERRULED,
        /** After a 101 or a CONNECT: the channel no longer speaks HTTP. */
        TUNNEL
    }

    private final Gate gate;
    private final ChannelHandlerContext ctx;
    private final Framing framing;
    private final Runnable onProgress;
    private final String method;
    private final Answerer answerer;
    private final boolean multiplexed;
    private final List<Runnable> disconnectActions = new ArrayList<>(0);
    private boolean closeAfterRefusal;
    private State state = State.WAITING;
    private @Nullable Ticket ticket;
    private volatile @Nullable GatePermit permit;
    private @Nullable PipelineHold hold;

    private ClientWait upload = ClientWait.NONE;
    private boolean headTaken;

    private int status;
    private boolean stream;
    private boolean released;
    private boolean gone;

    /** {@code onProgress} is run, as a task of its own, when held messages may be able to move. */
    ChannelExchange(
            Gate gate, ChannelHandlerContext ctx, Framing framing, Object head, long queuedNanos, Runnable onProgress) {
        this.gate = gate;
        this.ctx = ctx;
        this.framing = framing;
        this.onProgress = onProgress;
        this.multiplexed = Framing.isStream(ctx.channel());
        this.closeAfterRefusal = !multiplexed && !framing.keepsAlive(head);
        NettyInbound request = framing.request(head, ctx.channel(), queuedNanos);
        this.method = request.method();
        this.answerer = new Answerer(ctx, framing, method);
        Admission admission = gate.admit(request);
        if (admission instanceof Ticket place) {
            ticket = place;
            place.onDecision(decision -> ctx.executor().execute(() -> {
                onDecision(decision);
                onProgress.run();
            }));
        } else {
            onDecision((Decision) admission);
        }
    }

    private void onDecision(Decision decision) {
        if (decision instanceof GatePermit granted) {
            permit = granted;
            if (gone) {
                release(Outcome.IGNORED);
                return;
            }
            state = State.RUNNING;
            upload = granted.watchClient();
            ctx.channel().attr(CURRENT).set(this);
            granted.whenOverdue(() -> ctx.executor().execute(this::timeOutIfOverdue));
        } else if (!gone) {
            refuse(gate.replies().to((Rejection) decision));
        }
    }

    /** Moves the inbox's first message on, and returns true, unless it has to stay or belongs to the next request. */
    boolean consume(Inbox inbox, Object message) {
        if (state == State.WAITING) {
            return false;
        }
        if (state == State.TUNNEL) {
            inbox.forward();
            return true;
        }
        if (isLastOnChannel()) {
            noteRequestPart(message);
            inbox.discard();
            return true;
        }
        if (headTaken && Framing.ofHead(message, ctx.channel()) != null) {
            // An aggregator that turns a request down resets the decoder, so that no last part ever arrives.
            onRequestEnded();
            return false;
        }
        noteRequestPart(message);
        if (state == State.REFUSED) {
            inbox.discard();
        } else {
            try (RequestContext.Scope scope = gate.enter(permit())) {
                inbox.forward();
            }
        }
        return true;
    }

    /** Whether the channel is free for the next request. */
    boolean isOver() {
        return state == State.ANSWERED || state == State.REFUSED;
    }

    private boolean isLastOnChannel() {
        return state == State.OVERRULED || (state == State.REFUSED && closeAfterRefusal);
    }

    private void noteRequestPart(Object message) {
        headTaken = true;
        if (framing.endsMessage(message)) {
            onRequestEnded();
        } else {
            upload.begin();
        }
    }

    private void onRequestEnded() {
        upload.onUploaded();
        answerer.onRequestEnded();
    }

    /** Follows what the handler writes. Returns false if the message must not be sent. */
    boolean onWrite(Object message) {
        if (state == State.RUNNING && !gone) {
            int code = framing.status(message);
            if (status == 0 && (code >= 200 || code == 101)) {
                // Relayed from another service, it would claim that this handler never ran.
                framing.setHeader(message, Headers.REJECTED, null);
                if (Replies.forbidsRetry(code, context())) {
                    framing.setHeader(message, Headers.RETRY, "no");
                }
                onResponseHead(code, framing.contentType(message));
            }
            if (state == State.RUNNING && status != 0 && framing.endsMessage(message) && !endsWhenWritten(message)) {
                state = State.ANSWERED;
                release(Outcome.ofStatus(status));
            }
        }
        if (state == State.OVERRULED || (gone && state == State.RUNNING)) {
            // A handler stops at its first failed write, so there may be no last one to wait for.
            release(Outcome.ofStatus(Math.max(status, framing.status(message))));
        }
        return state != State.OVERRULED;
    }

    /** A stream's whole body can come as one message, which is then written for as long as it lasts. */
    boolean endsWhenWritten(Object message) {
        return stream && message instanceof HttpChunkedInput;
    }

    void onStreamEnded() {
        if (ctx.channel().isActive()) {
            state = State.ANSWERED;
        }
        release(Outcome.SUCCESS);
        ctx.executor().execute(onProgress);
    }

    private void onResponseHead(int code, @Nullable String contentType) {
        timeOutIfOverdue();
        if (state != State.RUNNING) {
            return;
        }
        boolean tunnel = code == 101 || (code < 300 && method.equals("CONNECT"));
        stream = tunnel || Replies.isStream(code, contentType);
        if (stream && !permit().becomeStream()) {
            overrule(gate.replies().tooManyStreams(context()));
            release(Outcome.IGNORED);
            return;
        }
        status = code;
        if (tunnel) {
            state = State.TUNNEL;
        }
    }

    private void timeOutIfOverdue() {
        if (state == State.RUNNING
                && status == 0
                && !gone
                && permit().answerBy().isExpired()) {
            overrule(gate.replies().overdue(context()));
        }
    }

    private void refuse(Reply reply) {
        state = State.REFUSED;
        answerer.answer(reply, closeAfterRefusal);
    }

    /** The next request on this connection would have to wait for the handler's late response, so it is closed. */
    private void overrule(Reply reply) {
        state = State.OVERRULED;
        if (!answerer.hasRequestEnded()) {
            // The handler will never get the rest, so it will never answer.
            release(Outcome.IGNORED);
        }
        answerer.answer(reply, !multiplexed);
        ctx.executor().execute(onProgress);
    }

    /** The handler closes the channel instead of answering. */
    void onClose() {
        if (state == State.RUNNING && !gone) {
            release(status == 0 ? Outcome.FAILED : Outcome.ofStatus(status));
        }
    }

    /** The client has left. A waiter is freed at once; running work keeps its permit until it ends. */
    void onGone() {
        if (gone) {
            return;
        }
        gone = true;
        if (state == State.WAITING) {
            requireNonNull(ticket).cancel();
        } else if (permit != null && !released) {
            if (stream || !answerer.hasRequestEnded()) {
                release(stream ? Outcome.SUCCESS : Outcome.IGNORED);
            } else {
                hold = PipelineHold.begin(ctx);
                permit().abandon(this::abort);
            }
        }
        if (state != State.ANSWERED) {
            disconnectActions.forEach(ctx.executor()::execute);
        }
    }

    /** The handler was taken out of a live pipeline, so the response will not be seen. */
    void onUnwatched() {
        if (stream) {
            ctx.channel().closeFuture().addListener(unused -> release(Outcome.SUCCESS));
        } else if (state == State.WAITING) {
            onGone();
        } else {
            release(Outcome.IGNORED);
        }
    }

    private void release(Outcome outcome) {
        released = true;
        if (permit != null) {
            permit.release(outcome);
        }
        if (hold != null) {
            hold.end();
        }
    }

    private GatePermit permit() {
        return requireNonNull(permit);
    }

    @Override
    public RequestContext context() {
        return permit().context();
    }

    @Override
    public void onDisconnect(Runnable action) {
        ctx.executor().execute(() -> {
            if (!gone) {
                disconnectActions.add(action);
            } else if (state != State.ANSWERED) {
                action.run();
            }
        });
    }

    @Override
    public void abort() {
        permit().release(Outcome.IGNORED);
        ctx.executor().execute(() -> {
            release(Outcome.IGNORED);
            if (state == State.RUNNING) {
                // The client would wait for ever, and so would any request behind this one.
                ctx.close();
            }
        });
    }

    @Override
    public boolean identify(@Nullable String principal) {
        Rejection rejection = permit().identify(principal);
        if (rejection == null) {
            return true;
        }
        answerForHandler(gate.replies().to(rejection), Outcome.IGNORED);
        return false;
    }

    @Override
    public boolean fail(Throwable failure) {
        Replies.Escape escape = gate.replies().toEscaped(failure, context());
        if (escape != null) {
            answerForHandler(escape.reply(), escape.outcome());
        }
        return escape != null;
    }

    /** Unlike {@link #fail}, this comes with no promise: work that the handler had begun may still write. */
    boolean onEscaped(Throwable failure) {
        Replies.Escape escape = gate.replies().toEscaped(failure, context());
        if (escape == null) {
            return false;
        }
        release(escape.outcome());
        if (state == State.RUNNING && !gone) {
            if (status == 0) {
                overrule(escape.reply());
            } else {
                ctx.close();
            }
        }
        return true;
    }

    /** The handler has stopped, and will write nothing more. */
    private void answerForHandler(Reply reply, Outcome outcome) {
        if (!ctx.executor().inEventLoop()) {
            ctx.executor().execute(() -> answerForHandler(reply, outcome));
            return;
        }
        release(outcome);
        if (state != State.RUNNING || gone) {
            return;
        }
        if (status != 0) {
            ctx.close();
            return;
        }
        // Later handlers may hold the start of this request, and would take the next one for its rest.
        closeAfterRefusal |= !answerer.hasRequestEnded() && !multiplexed;
        refuse(reply);
        ctx.executor().execute(onProgress);
    }
}

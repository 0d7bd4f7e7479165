package dev.loadline.core;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.loadline.core.internal.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Timer;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValuesTest {
    @ParameterizedTest
    @CsvSource({
        "250ms,PT0.25S",
        "' 2 S ',PT2S",
        "1.5m,PT90S",
        "40,PT0.04S",
        "7us,PT0.000007S",
        "1d,PT24H",
        "99999999999999999999999d,P36500D"
    })
    void readsDurations(String text, Duration expected) {
        assertThat(Durations.parse(text)).contains(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-1s", "1e3", "s", "1,5s", "2 weeks", "1s, 2s"})
    void refusesWhatIsNoDuration(String text) {
        assertThat(Durations.parse(text)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"50/s,50,PT1S", "1000 / 1M,1000,PT1M", "1/2500ms,1,PT2.5S"})
    void readsRates(String text, long amount, Duration period) {
        assertThat(Rate.parse(text)).contains(new Rate(amount, period));
    }

    @Test
    void aRateNeedsAUnitAndAnAmount() {
        assertThat(Rate.parse("50/10")).isEmpty();
        assertThatIllegalArgumentException().isThrownBy(() -> Rate.parse("0/s"));
    }

    @Test
    void grpcUnitsAreCaseSensitive() {
        assertThat(Headers.parseGrpcTimeout("2M")).contains(ofMinutes(2));
        assertThat(Headers.parseGrpcTimeout("2m")).contains(ofMillis(2));
        assertThat(Headers.parseGrpcTimeout("123456789m")).isEmpty();
    }

    @Test
    void aDeadlineKeepsItsLengthWhenTheCounterWraps() {
        AtomicLong now = new AtomicLong(Long.MAX_VALUE - 10);
        Deadline deadline = Deadline.after(Duration.ofNanos(100), new Time() {
            @Override
            public long nanos() {
                return now.get();
            }

            @Override
            public long processorNanos() {
                return 0;
            }

            @Override
            public Timer schedule(long delayNanos, Runnable task) {
                throw new UnsupportedOperationException();
            }
        });
        now.addAndGet(60);
        assertThat(deadline.remainingNanos()).isEqualTo(40);
        assertThat(Deadline.none().earliest(deadline)).isSameAs(deadline);
        now.addAndGet(60);
        assertThat(deadline.isExpired()).isTrue();
    }

    @Test
    void detachedWorkSendsItsRequestsPriorityButMarksNobody() {
        RequestContext request = RequestContext.NONE.withRetryMark(new RetryMark());
        RequestContext detached = request.detached();
        detached.retryMark().set();
        assertThat(request.retryMark().isSet()).isFalse();
        assertThat(detached.retryMark().isSet()).isFalse();
        assertThat(Headers.ofPriority(detached)).containsEntry(Headers.PRIORITY, "normal");
        assertThat(Headers.ofPriority(RequestContext.NONE.detached())).isEmpty();
    }

    @Test
    void executorsCarryTheContextAndLeaveNothingBehind() {
        List<Runnable> tasks = new ArrayList<>();
        List<RequestContext> seen = new ArrayList<>();
        RequestContext request = RequestContext.of(Priority.LOW).withDeadline(Deadline.after(ofDays(1)));
        try (RequestContext.Scope scope = request.enter()) {
            RequestContext.propagating(tasks::add).execute(() -> seen.add(RequestContext.current()));
            RequestContext.detaching(tasks::add).execute(() -> seen.add(RequestContext.current()));
        }
        tasks.forEach(Runnable::run);
        assertThat(seen).containsExactly(request, RequestContext.of(Priority.LOW));
        assertThat(RequestContext.current()).isEqualTo(RequestContext.of(Priority.NORMAL));
    }
}

package dev.loadline.limiter;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class KneeTest {
    private final Knee knee = new Knee(10, true, 0.02);

    @Test
    void slowCallsAloneProveNothing() {
        knee.learnFromSuspects(80, Math.log(4), 0.1);
        assertThat(knee.quantile(0.9)).isGreaterThan(1000);
    }

    @Test
    void latencyThatFollowsTheLimitLocatesTheKnee() {
        knee.learnFromSuspects(80, Math.log(4), 0.1);
        for (double level : new double[] {16, 30, 19, 24}) {
            knee.learn(level, Math.max(0, Math.log(level / 20)), 0.02);
        }
        assertThat(knee.quantile(0.1)).isGreaterThan(18);
        assertThat(knee.quantile(0.9)).isLessThan(23);
    }

    @Test
    void latencyThatStaysHighAtALowLimitIsNotQueueing() {
        knee.learnFromSuspects(50, Math.log(5), 0.1);
        knee.learn(16, Math.log(5), 0.02);
        assertThat(knee.quantile(0.2)).isGreaterThan(50);
    }

    @Test
    void absurdRoundsLeaveAUsableEstimate() {
        knee.learn(1e6, 40, 0);
        knee.learn(1, -40, 0);
        for (int i = 0; i < 5; i++) {
            knee.learn(10, 0, 0.02);
            knee.learn(40, Math.log(2), 0.02);
        }
        assertThat(knee.quantile(0.5)).isBetween(15.0, 40.0);
    }
}

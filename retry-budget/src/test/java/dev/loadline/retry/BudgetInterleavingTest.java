package dev.loadline.retry;

import static dev.loadline.testkit.Interleavings.explore;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.loadline.retry.internal.Budget;
import dev.loadline.testkit.Interleavings.Race;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BudgetInterleavingTest {
    @Test
    void theLastRetryIsSpentOnceAndNoCallGoesUncredited() throws Exception {
        explore(() -> {
            Budget budget = new Budget(0);
            IntStream.range(0, 9).forEach(i -> budget.trySpend(0));
            AtomicInteger spent = new AtomicInteger();
            Runnable callAndRetry = () -> {
                budget.onCall(0);
                spent.addAndGet(budget.trySpend(0) ? 1 : 0);
            };
            return new Race(List.of(callAndRetry, callAndRetry, callAndRetry), () -> {
                assertEquals(1, spent.get());
                assertEquals(0.3, budget.balance(0), 0.001);
            });
        });
    }
}

package dev.loadline.testkit;

import java.lang.reflect.Method;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Validate;

/** Has Lincheck run a race under many orders of its threads' steps. It makes an instance for each order. */
public final class Interleavings {
    private static final int ORDERS = 250;

    /** By default Lincheck takes a walk over the queue's lanes for a spin, and then the test for hung. */
    private static final int LONGEST_LOOP = 100;

    private static volatile Supplier<Race> races = () -> new Race(List.of(), () -> {});

    private final Race race = races.get();

    /** Each action gets a thread. The check follows them all, and uses JUnit's assertions: Lincheck calls {@code equals} on AssertJ's. */
    public record Race(List<Runnable> actions, Runnable check) {}

    /** The supplier must make all its state anew each time. */
    public static void explore(Supplier<Race> supplier) throws NoSuchMethodException {
        races = supplier;
        Method act = Interleavings.class.getMethod("act", int.class);
        List<List<Actor>> threads = IntStream.range(0, supplier.get().actions().size())
                .mapToObj(i -> List.of(new Actor(act, List.of(i))))
                .toList();
        new ModelCheckingOptions()
                .iterations(0)
                .invocationsPerIteration(ORDERS)
                .loopIterationsBeforeThreadSwitch(LONGEST_LOOP)
                .loopBound(10 * LONGEST_LOOP)
                .minimizeFailedScenario(false)
                .addCustomScenario(new ExecutionScenario(
                        List.of(), threads, List.of(), new Actor(Interleavings.class.getMethod("check"), List.of())))
                .check(Interleavings.class);
    }

    @Operation
    public void act(int thread) {
        race.actions().get(thread).run();
    }

    @Validate
    public void check() {
        race.check().run();
    }
}

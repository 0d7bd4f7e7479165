package dev.loadline.benchmarks;

import dev.loadline.benchmarks.bench.BenchCommand;
import dev.loadline.benchmarks.demo.DemoCommand;
import dev.loadline.benchmarks.load.LoadCommand;
import java.io.IOException;
import java.io.UncheckedIOException;
import picocli.CommandLine;

/** The commands of the {@code loadline} script that run Java. */
@CommandLine.Command(
        name = "loadline",
        subcommands = {DemoCommand.class, LoadCommand.class, BenchCommand.class})
public final class Main {
    @CommandLine.Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Shows this help.")
    boolean help;

    private Main() {}

    public static void main(String[] args) {
        System.exit(run(args));
    }

    /** Returns the exit code. */
    public static int run(String... args) {
        return new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    boolean badInput =
                            failure instanceof IllegalArgumentException || failure instanceof UncheckedIOException;
                    command.getErr()
                            .println("loadline " + command.getCommandName() + ": "
                                    + (badInput ? failure.getMessage() : failure));
                    return badInput || failure instanceof IOException ? 2 : 1;
                })
                .execute(args);
    }
}

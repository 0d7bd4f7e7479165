package dev.loadline.benchmarks;

import dev.loadline.benchmarks.demo.DemoCommand;
import picocli.CommandLine;

/** The commands of the {@code loadline} script that run Java. */
@CommandLine.Command(name = "loadline", subcommands = DemoCommand.class)
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        System.exit(new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    command.getErr().println("loadline " + command.getCommandName() + ": " + failure);
                    return 1;
                })
                .execute(args));
    }
}

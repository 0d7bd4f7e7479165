/** The command line behind the {@code loadline} script. */
@NullMarked
package dev.loadline.benchmarks;

import org.jspecify.annotations.NullMarked;

/** Shows results: as a table for the terminal, and as one self-contained HTML page. */
@NullMarked
package dev.loadline.benchmarks.report;

import org.jspecify.annotations.NullMarked;

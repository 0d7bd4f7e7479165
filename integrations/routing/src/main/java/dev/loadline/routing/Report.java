package dev.loadline.routing;

/**
 * What a server says about itself.
 *
 * @param leaving it claims nothing any more, and is about to go
 * @param version of the table that it follows, and that the usage refers to
 */
record Report(String address, boolean exclusive, boolean leaving, long version, Usage usage) {}

package dev.loadline.limiter;

import dev.loadline.core.Rate;

/** A named rate. Its buckets are kept in a {@link QuotaTable}. */
public record Quota(String name, Rate rate, boolean perKey) {}

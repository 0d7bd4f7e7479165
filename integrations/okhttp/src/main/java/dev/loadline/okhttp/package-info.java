/** OkHttp, with every call made through a {@link dev.loadline.retry.Caller}. */
@NullMarked
package dev.loadline.okhttp;

import org.jspecify.annotations.NullMarked;

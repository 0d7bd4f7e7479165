/** Apache HttpClient 5, with every request made through a {@link dev.loadline.retry.Caller}. */
@NullMarked
package dev.loadline.apache;

import org.jspecify.annotations.NullMarked;

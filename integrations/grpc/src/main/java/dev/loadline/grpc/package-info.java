/** gRPC interceptors for a gate and a caller. */
@NullMarked
package dev.loadline.grpc;

import org.jspecify.annotations.NullMarked;

/**
 * The HTTP server that DataReceive and the sidecar share: blocking handlers, text replies, and refusals as a status
 * and one line.
 */
@NullMarked
package io.sluice.service;

import org.jspecify.annotations.NullMarked;

/** What SQL sees of the sidecar: parameterized views over url(), their installer, and the requests that they send. */
@NullMarked
package io.sluice.bridge;

import org.jspecify.annotations.NullMarked;

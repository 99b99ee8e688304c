/** Routine Load jobs, which read Kafka from inside Doris. */
@NullMarked
package io.sluice.doris.routine;

import org.jspecify.annotations.NullMarked;

/** The Spark jobs that the loader is timed beside. They run in Spark's JVM, with the shaded jar on the class path. */
@NullMarked
package io.sluice.peers;

import org.jspecify.annotations.NullMarked;

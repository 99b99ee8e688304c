/** Tags and audiences as bitmaps over dense ids, stored in ClickHouse. It knows nothing of Spark. */
@NullMarked
package io.sluice.audience;

import org.jspecify.annotations.NullMarked;

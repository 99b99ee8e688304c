/** What the sluice command and the spark-submit job share: options, exit statuses and units. */
@NullMarked
package io.sluice.command;

import org.jspecify.annotations.NullMarked;

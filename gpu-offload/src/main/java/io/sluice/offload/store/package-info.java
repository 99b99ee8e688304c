/** A dataset's columns in memory, dictionary-coded and ordered by user and time, and how they follow the table. */
@NullMarked
package io.sluice.offload.store;

import org.jspecify.annotations.NullMarked;

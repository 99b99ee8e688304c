/** Tables that Sluice defines in Doris. */
@NullMarked
package io.sluice.doris.model;

import org.jspecify.annotations.NullMarked;

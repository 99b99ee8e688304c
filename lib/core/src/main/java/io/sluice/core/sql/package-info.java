/**
 * ClickHouse SQL as text: quoting, and a lexer that is enough to find names and brackets. Nothing here knows what a
 * function means.
 */
@NullMarked
package io.sluice.core.sql;

import org.jspecify.annotations.NullMarked;

/** What users ask, as named arguments, and the rows that they get: both ends of an analysis, free of any database. */
@NullMarked
package io.sluice.analysis.query;

import org.jspecify.annotations.NullMarked;

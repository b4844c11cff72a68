package dev.ferrogpu.transfer;

import dev.ferrogpu.testkit.Tags;
import org.junit.jupiter.api.Tag;

/** Arrays go through critical sections, as they do for users. */
@Tag(Tags.UNCHECKED_JNI)
class LargeCopyTest extends LargeCopies {}

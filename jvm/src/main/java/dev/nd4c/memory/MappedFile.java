package dev.nd4c.memory;

import dev.nd4c.jni.Native;
import java.io.File;
import java.lang.ref.Cleaner;
import java.nio.charset.Charset;

/** A whole file in memory. It stays mapped for as long as this object is reachable. */
final class MappedFile {
    private static final Cleaner CLEANER = Cleaner.create();

    private final long address;
    private final long bytes;

    MappedFile(File file) {
        Charset ofFileNames = Charset.forName(System.getProperty("sun.jnu.encoding"));
        long length = file.length();
        long start = Native.mapFile((file.getAbsolutePath() + '\0').getBytes(ofFileNames), length);
        CLEANER.register(this, () -> Native.unmapFile(start, length));
        address = start;
        bytes = length;
    }

    long address() {
        return address;
    }

    long bytes() {
        return bytes;
    }
}

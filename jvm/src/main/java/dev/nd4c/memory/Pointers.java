package dev.nd4c.memory;

import org.bytedeco.javacpp.BooleanPointer;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.ShortPointer;
import org.bytedeco.javacpp.indexer.Bfloat16Indexer;
import org.bytedeco.javacpp.indexer.BooleanIndexer;
import org.bytedeco.javacpp.indexer.ByteIndexer;
import org.bytedeco.javacpp.indexer.DoubleIndexer;
import org.bytedeco.javacpp.indexer.FloatIndexer;
import org.bytedeco.javacpp.indexer.HalfIndexer;
import org.bytedeco.javacpp.indexer.Indexer;
import org.bytedeco.javacpp.indexer.IntIndexer;
import org.bytedeco.javacpp.indexer.LongIndexer;
import org.bytedeco.javacpp.indexer.ShortIndexer;
import org.bytedeco.javacpp.indexer.UByteIndexer;
import org.bytedeco.javacpp.indexer.UIntIndexer;
import org.bytedeco.javacpp.indexer.UShortIndexer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.pointers.PagedPointer;

/** The JavaCPP pointer and indexer classes that callers expect for each data type. */
final class Pointers {
    private Pointers() {
    }

    static Pointer typed(long address, DataType type, long length) {
        Pointer raw = new PagedPointer(new PagedPointer(address), length);
        if (type == DataType.DOUBLE) {
            return new DoublePointer(raw);
        }
        if (type == DataType.FLOAT) {
            return new FloatPointer(raw);
        }
        if (type == DataType.BOOL) {
            return new BooleanPointer(raw);
        }
        switch (type.width()) {
            case Long.BYTES:
                return new LongPointer(raw);
            case Integer.BYTES:
                return new IntPointer(raw);
            case Short.BYTES:
                return new ShortPointer(raw);
            default:
                return new BytePointer(raw);
        }
    }

    /** Takes a pointer from {@link #typed}. */
    static Indexer indexer(Pointer pointer, DataType type) {
        switch (type) {
            case DOUBLE:
                return DoubleIndexer.create((DoublePointer) pointer);
            case FLOAT:
                return FloatIndexer.create((FloatPointer) pointer);
            case HALF:
                return HalfIndexer.create((ShortPointer) pointer);
            case BFLOAT16:
                return Bfloat16Indexer.create((ShortPointer) pointer);
            case LONG:
            case UINT64:
                return LongIndexer.create((LongPointer) pointer);
            case INT:
                return IntIndexer.create((IntPointer) pointer);
            case UINT32:
                return UIntIndexer.create((IntPointer) pointer);
            case SHORT:
                return ShortIndexer.create((ShortPointer) pointer);
            case UINT16:
                return UShortIndexer.create((ShortPointer) pointer);
            case UBYTE:
                return UByteIndexer.create((BytePointer) pointer);
            case BOOL:
                return BooleanIndexer.create((BooleanPointer) pointer);
            default:
                return ByteIndexer.create((BytePointer) pointer);
        }
    }
}

package dev.nd4c.blas;

import dev.nd4c.jni.Native;
import org.nd4j.linalg.api.blas.Blas;
import org.nd4j.linalg.factory.BaseBlasWrapper;

/** {@code Nd4j.getBlasWrapper()}, and the settings of the routines behind it. */
public final class Nd4cBlas extends BaseBlasWrapper implements Blas {
    static UnsupportedOperationException lacks(String routine) {
        return new UnsupportedOperationException("nd4c does not support BLAS's " + routine);
    }

    @Override
    public void setMaxThreads(int count) {
        Native.setThreads(count);
    }

    @Override
    public int getMaxThreads() {
        return Native.threads();
    }

    @Override
    public int getBlasVendorId() {
        return getBlasVendor().ordinal();
    }

    /** The runtime picks a library for each product. */
    @Override
    public Vendor getBlasVendor() {
        return Vendor.UNKNOWN;
    }
}

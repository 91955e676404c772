package dev.nd4c.jni;

import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.bytedeco.javacpp.Loader;

/** Finds the native libraries on the class path. Each is unpacked only when it is first needed. */
final class NativeLibraries {
    private static final String JNI = System.mapLibraryName("nd4c_jni");
    private static final String PLATFORM = platform();
    private static final String OURS = "/dev/nd4c/" + PLATFORM + "/";
    private static final String OPENBLAS = "/org/bytedeco/openblas/" + PLATFORM + "/";
    private static final String JAVACPP =
            "/org/bytedeco/javacpp/" + PLATFORM + "/" + System.mapLibraryName("jnijavacpp");
    /** OpenBLAS takes this name, so that it does not shadow the system's. */
    private static final String OWN_OPENBLAS = "libopenblas-bundled.so";
    /** For each file that the runtime asks for, the files that it needs beside it. */
    private static final Map<String, List<String>> COMPANIONS = Map.of(
            OWN_OPENBLAS, List.of("libgfortran.so.5", "libgfortran.so.4", "libquadmath.so.0"),
            "libgomp-1.dll", List.of("libgcc_s_seh-1.dll", "libwinpthread-1.dll"));

    private static volatile LibraryCache cache;

    private NativeLibraries() {
    }

    /** Why there is no JNI library to load, or null if there is one. */
    static String absence() {
        if (!namedFolder().isEmpty() || NativeLibraries.class.getResource(OURS + JNI) != null) {
            return null;
        }
        return "nd4c is unavailable, since the class path has no " + JNI + " for " + PLATFORM
                + ": use the jar for that platform, or nd4j-native";
    }

    /** Loads the JNI library, and returns the folder that holds it and the optional libraries. */
    static Path load() {
        String absence = absence();
        if (absence != null) {
            throw new UnsatisfiedLinkError(absence);
        }
        requireJavaCpp();
        if (!namedFolder().isEmpty()) {
            return loadNamed(Path.of(namedFolder()).toAbsolutePath());
        }
        Map<String, URL> libraries = find();
        List<String> reasons = new ArrayList<>();
        for (Path root : LibraryCache.roots()) {
            try {
                cache = new LibraryCache(root, libraries);
                cache.unpack(JNI);
                System.load(cache.folder().resolve(JNI).toString());
                return cache.folder();
            } catch (IOException | UnsatisfiedLinkError e) {
                reasons.add(e.toString());
            }
        }
        throw new UnsatisfiedLinkError("nd4c cannot load " + JNI + ". If its folder cannot be "
                + "written or may not hold programs, set XDG_CACHE_HOME to another. If it needs a "
                + "library or version that this system lacks, use a release jar or build nd4c "
                + "here. The attempts gave: " + reasons);
    }

    /** The runtime calls this before it looks for a library in the folder. */
    static void supply(String file) {
        if (cache == null) {
            return;
        }
        try {
            for (String companion : COMPANIONS.getOrDefault(file, List.of())) {
                cache.unpack(companion);
            }
            cache.unpack(file);
        } catch (IOException e) {
            // The caller may hold the runtime's locks, so no code of the program's logger may run.
            System.err.println("nd4c cannot unpack " + file + "; set XDG_CACHE_HOME to a folder "
                    + "with room for it: " + e);
        }
    }

    /** ND4J's pointers need JavaCPP's library, and would fail later without saying where it is. */
    private static void requireJavaCpp() {
        // Loading it is slow, and many programs never use a pointer.
        if (NativeLibraries.class.getResource(JAVACPP) != null) {
            return;
        }
        try {
            Loader.totalProcessors();
        } catch (UnsatisfiedLinkError e) {
            throw new UnsatisfiedLinkError("nd4c cannot load JavaCPP's library jnijavacpp: add "
                    + "org.bytedeco:javacpp:1.5.7 with the classifier " + PLATFORM);
        }
    }

    private static Path loadNamed(Path folder) {
        if (!Files.isRegularFile(folder.resolve(JNI))) {
            throw new UnsatisfiedLinkError("nd4c.library.path names " + folder + ", which has no "
                    + JNI + ": name blasbuild/lib, or leave the property unset");
        }
        System.load(folder.resolve(JNI).toString());
        return folder;
    }

    private static String namedFolder() {
        return System.getProperty("nd4c.library.path", "");
    }

    /** The libraries that the class path has, by the names that they are unpacked under. */
    private static Map<String, URL> find() {
        Map<String, URL> found = new TreeMap<>();
        add(found, JNI, OURS + JNI);
        if (PLATFORM.startsWith("windows")) {
            addAll(found, OURS, List.of("libgomp-1.dll"));
            addAll(found, OURS, COMPANIONS.get("libgomp-1.dll"));
            addAll(found, OPENBLAS, List.of("libopenblas.dll"));
        } else {
            addAll(found, OURS, List.of("libgomp.so.1", "libdnnl.so.3"));
            add(found, OWN_OPENBLAS, OPENBLAS + "libopenblas.so.0");
            addAll(found, OPENBLAS, COMPANIONS.get(OWN_OPENBLAS));
        }
        return found;
    }

    private static void addAll(Map<String, URL> found, String folder, List<String> names) {
        for (String name : names) {
            add(found, name, folder + name);
        }
    }

    private static void add(Map<String, URL> found, String name, String resource) {
        URL library = NativeLibraries.class.getResource(resource);
        if (library != null) {
            found.put(name, library);
        }
    }

    private static String platform() {
        String system = System.getProperty("os.name").toLowerCase(Locale.ROOT).split(" ")[0];
        String processor = System.getProperty("os.arch");
        return system + "-" + processor.replace("amd64", "x86_64").replace("aarch64", "arm64");
    }
}

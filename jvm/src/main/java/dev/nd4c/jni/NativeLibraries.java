package dev.nd4c.jni;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.jar.JarEntry;
import java.util.zip.CRC32;
import org.apache.commons.io.FileUtils;

/**
 * Finds the native libraries. They are unpacked from the class path once, into a folder that only
 * this user can write and whose name follows from their content.
 */
final class NativeLibraries {
    private static final String JNI = System.mapLibraryName("nd4c_jni");
    private static final String OURS = "/dev/nd4c/" + platform() + "/";
    private static final String OPENBLAS = "/org/bytedeco/openblas/" + platform() + "/";
    /** Resources by the names they are unpacked under. The system's OpenBLAS is not shadowed. */
    private static final Map<String, String> RESOURCES = new TreeMap<>(Map.of(
            JNI, OURS + JNI,
            "libgomp.so.1", OURS + "libgomp.so.1",
            "libdnnl.so.3", OURS + "libdnnl.so.3",
            "libopenblas-bundled.so", OPENBLAS + "libopenblas.so.0",
            "libgfortran.so.5", OPENBLAS + "libgfortran.so.5",
            "libquadmath.so.0", OPENBLAS + "libquadmath.so.0"));
    private static final Duration KEPT_UNUSED = Duration.ofDays(30);
    private static final Set<PosixFilePermission> PRIVATE =
            PosixFilePermissions.fromString("rwx------");

    private NativeLibraries() {
    }

    /** Loads the JNI library, and returns the folder that holds it and the optional libraries. */
    static Path load() {
        String named = System.getProperty("nd4c.library.path", "");
        Path folder = named.isEmpty() ? unpack() : Path.of(named).toAbsolutePath();
        System.load(folder.resolve(JNI).toString());
        return folder;
    }

    private static Path unpack() {
        Map<String, URL> libraries = new LinkedHashMap<>();
        RESOURCES.forEach((name, resource) -> {
            URL library = NativeLibraries.class.getResource(resource);
            if (library != null) {
                libraries.put(name, library);
            }
        });
        if (!libraries.containsKey(JNI)) {
            throw new UnsatisfiedLinkError(
                    "nd4c: the class path has no " + JNI + " for " + platform());
        }
        UnsatisfiedLinkError failure = new UnsatisfiedLinkError("nd4c: found no private folder to "
                + "unpack its libraries into; set XDG_CACHE_HOME or java.io.tmpdir to one");
        for (Path cache : caches()) {
            try {
                return unpack(libraries, cache);
            } catch (IOException e) {
                failure.addSuppressed(e);
            }
        }
        throw failure;
    }

    /** Unpacks what is missing. Each file appears by a rename, so no process sees half of one. */
    static Path unpack(Map<String, URL> libraries, Path cache) throws IOException {
        claim(cache);
        Path folder = Files.createDirectories(cache.resolve("lib-" + contentKey(libraries)));
        for (Map.Entry<String, URL> library : libraries.entrySet()) {
            Path target = folder.resolve(library.getKey());
            if (Files.exists(target)) {
                continue;
            }
            Path partial = folder.resolve(UUID.randomUUID() + ".partial");
            try (InputStream content = library.getValue().openStream()) {
                Files.copy(content, partial);
                Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(partial);
            }
        }
        Files.setLastModifiedTime(folder, FileTime.from(Instant.now()));
        removeUnused(cache);
        return folder;
    }

    /** Each version leaves over 100 MB, so those that no process has started with for long go. */
    private static void removeUnused(Path cache) {
        long oldest = Instant.now().minus(KEPT_UNUSED).toEpochMilli();
        for (File folder : cache.toFile().listFiles(file -> file.getName().startsWith("lib-"))) {
            if (folder.lastModified() < oldest) {
                FileUtils.deleteQuietly(folder);
            }
        }
    }

    private static List<Path> caches() {
        String chosen = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
        Path home = chosen.isEmpty() ? Path.of(System.getProperty("user.home"), ".cache")
                : Path.of(chosen);
        String user = System.getProperty("user.name").replaceAll("[^\\w.-]", "_");
        Path temporary = Path.of(System.getProperty("java.io.tmpdir"), "nd4c-" + user);
        // A user without an account, as in many containers, has the home "?".
        return home.isAbsolute() ? List.of(home.resolve("nd4c-jvm"), temporary.toAbsolutePath())
                : List.of(temporary.toAbsolutePath());
    }

    /** Creates the cache, or refuses one that another user owns or could have written to. */
    private static void claim(Path cache) throws IOException {
        Files.createDirectories(cache.getParent());
        try {
            Files.createDirectory(cache, PosixFilePermissions.asFileAttribute(PRIVATE));
        } catch (FileAlreadyExistsException e) {
            PosixFileAttributes found = Files.readAttributes(
                    cache, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            if (!found.isDirectory() || !found.permissions().equals(PRIVATE)
                    || !found.owner().equals(currentUser(cache))) {
                throw new IOException(cache + " is not a folder private to this user", e);
            }
        }
    }

    /** The owner of a new file, since user.name can be overridden or have no account. */
    private static UserPrincipal currentUser(Path folder) throws IOException {
        Path probe = Files.createTempFile(folder, "owner", null);
        try {
            return Files.getOwner(probe);
        } finally {
            Files.delete(probe);
        }
    }

    /** Joins sizes and checksums. A jar's directory has both, so a start reads no library. */
    private static String contentKey(Map<String, URL> libraries) throws IOException {
        StringBuilder key = new StringBuilder();
        for (URL library : libraries.values()) {
            URLConnection connection = library.openConnection();
            if (connection instanceof JarURLConnection) {
                JarEntry entry = ((JarURLConnection) connection).getJarEntry();
                key.append(String.format("%x%08x", entry.getSize(), entry.getCrc()));
                continue;
            }
            try (InputStream stream = connection.getInputStream()) {
                byte[] content = stream.readAllBytes();
                CRC32 checksum = new CRC32();
                checksum.update(content);
                key.append(String.format("%x%08x", content.length, checksum.getValue()));
            }
        }
        return key.toString();
    }

    private static String platform() {
        String system = System.getProperty("os.name").toLowerCase(Locale.ROOT).split(" ")[0];
        return system + "-" + System.getProperty("os.arch").replace("amd64", "x86_64");
    }
}

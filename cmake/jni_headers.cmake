# Defines jni-headers, from JAVA_HOME or else the JDK whose javac is on the path. CMake's FindJNI
# before 3.24 also demands AWT, which a headless JDK lacks.
find_program(JAVAC_PROGRAM javac HINTS ENV JAVA_HOME PATH_SUFFIXES bin REQUIRED)
file(REAL_PATH ${JAVAC_PROGRAM} javac)
get_filename_component(jdk_headers ${javac}/../../include ABSOLUTE)
find_path(JNI_PLATFORM_HEADERS jni_md.h HINTS ${jdk_headers} PATH_SUFFIXES linux darwin win32
          REQUIRED)

add_library(jni-headers INTERFACE)
target_include_directories(jni-headers SYSTEM INTERFACE ${jdk_headers} ${JNI_PLATFORM_HEADERS})

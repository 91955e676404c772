<?xml version="1.0" encoding="UTF-8"?>
<!-- Repackages oneDNN's library under nd4c's resource path. As a plain dependency it would lose to
     the older version that samediff-import-onnx brings, since Maven keeps only one. -->
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
    <modelVersion>4.0.0</modelVersion>

    <groupId>dev.nd4c</groupId>
    <artifactId>nd4c-onednn</artifactId>
    <version>3.13</version>
    <description>The oneDNN library, where the nd4c backend looks for it</description>
    <licenses>
        <license>
            <name>Apache-2.0</name>
        </license>
    </licenses>

    <properties>
        <platform>linux-x86_64</platform>
        <unpacked>${project.build.directory}/unpacked</unpacked>
        <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    </properties>

    <build>
        <directory>../../blasbuild/onednn</directory>
        <finalName>${project.artifactId}</finalName>
        <resources>
            <resource>
                <directory>${unpacked}/org/bytedeco/dnnl/${platform}</directory>
                <includes>
                    <include>libdnnl.so.3</include>
                </includes>
                <targetPath>dev/nd4c/${platform}</targetPath>
            </resource>
            <resource>
                <directory>licenses</directory>
                <targetPath>META-INF</targetPath>
            </resource>
        </resources>
        <plugins>
            <plugin>
                <artifactId>maven-dependency-plugin</artifactId>
                <version>3.6.1</version>
                <executions>
                    <execution>
                        <phase>generate-resources</phase>
                        <goals>
                            <goal>unpack</goal>
                        </goals>
                        <configuration>
                            <artifactItems>
                                <artifactItem>
                                    <groupId>org.bytedeco</groupId>
                                    <artifactId>dnnl</artifactId>
                                    <version>${project.version}-1.5.14</version>
                                    <classifier>${platform}</classifier>
                                </artifactItem>
                            </artifactItems>
                            <includes>**/libdnnl.so.3,**/include/**/*.h</includes>
                            <outputDirectory>${unpacked}</outputDirectory>
                        </configuration>
                    </execution>
                </executions>
            </plugin>
        </plugins>
    </build>
</project>

<?xml version="1.0" encoding="UTF-8"?>
<!-- Lists the jars of Jazzer, which is libFuzzer for Java. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
    <modelVersion>4.0.0</modelVersion>

    <groupId>dev.nd4c</groupId>
    <artifactId>nd4c-fuzz</artifactId>
    <version>0.1.0</version>
    <packaging>pom</packaging>

    <dependencies>
        <dependency>
            <groupId>com.code-intelligence</groupId>
            <artifactId>jazzer</artifactId>
            <version>0.30.0</version>
        </dependency>
    </dependencies>
</project>

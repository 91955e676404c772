<?xml version="1.0" encoding="UTF-8"?>
<!-- Lists the jars of ND4J's stock CPU backend, which the benchmarks measure beside nd4c. -->
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
    <modelVersion>4.0.0</modelVersion>

    <groupId>dev.nd4c</groupId>
    <artifactId>nd4c-bench-stock</artifactId>
    <version>0.1.0</version>
    <packaging>pom</packaging>

    <properties>
        <!-- The generic build, or for instance -onednn-avx2. -->
        <stock.build></stock.build>
    </properties>

    <dependencies>
        <dependency>
            <groupId>org.nd4j</groupId>
            <artifactId>nd4j-native</artifactId>
            <version>1.0.0-M2.1</version>
        </dependency>
        <dependency>
            <groupId>org.nd4j</groupId>
            <artifactId>nd4j-native</artifactId>
            <version>1.0.0-M2.1</version>
            <classifier>linux-x86_64${stock.build}</classifier>
        </dependency>
    </dependencies>
</project>

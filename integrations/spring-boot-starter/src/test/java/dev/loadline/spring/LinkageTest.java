package dev.loadline.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

/** A call that compiles against the newest Spring, Reactor or Micrometer may name a method that an older one lacks. */
class LinkageTest {
    private static final int METHOD = 10;
    private static final int INTERFACE_METHOD = 11;

    @Test
    void everyMethodThatWeCallExistsInThisVersion() throws Exception {
        List<String> missing = new ArrayList<>();
        var classes = new PathMatchingResourcePatternResolver().getResources("classpath*:dev/loadline/**/*.class");
        assertThat(classes).hasSizeGreaterThan(200);
        for (var file : classes) {
            ClassReader reader = new ClassReader(file.getContentAsByteArray());
            char[] buffer = new char[reader.getMaxStringLength()];
            for (int i = 1; i < reader.getItemCount(); i++) {
                int at = reader.getItem(i);
                if (at > 0 && (reader.readByte(at - 1) == METHOD || reader.readByte(at - 1) == INTERFACE_METHOD)) {
                    String owner = reader.readClass(at, buffer).replace('/', '.');
                    int signature = reader.getItem(reader.readUnsignedShort(at + 2));
                    String method = reader.readUTF8(signature, buffer) + reader.readUTF8(signature + 2, buffer);
                    if (owner.matches("(org.springframework|reactor|io.micrometer|io.netty|com.zaxxer)\\..*")
                            && !has(owner, method)) {
                        missing.add(reader.getClassName() + " calls " + owner + "." + method);
                    }
                }
            }
        }
        assertThat(missing).isEmpty();
    }

    /** Reads the class file, since reflection would need every type that the class mentions. */
    private static boolean has(String owner, String method) throws IOException {
        try (InputStream file = ClassLoader.getSystemResourceAsStream(owner.replace('.', '/') + ".class")) {
            if (file == null) {
                return false;
            }
            ClassReader reader = new ClassReader(file);
            Set<String> declared = new HashSet<>();
            reader.accept(
                    new ClassVisitor(SpringAsmInfo.ASM_VERSION) {
                        @Override
                        public MethodVisitor visitMethod(
                                int access, String name, String descriptor, String signature, String[] exceptions) {
                            declared.add(name + descriptor);
                            return null;
                        }
                    },
                    ClassReader.SKIP_CODE);
            for (String parent : Stream.concat(
                            Stream.ofNullable(reader.getSuperName()), Stream.of(reader.getInterfaces()))
                    .toList()) {
                if (!method.startsWith("<init>") && has(parent, method)) {
                    return true;
                }
            }
            return declared.contains(method);
        }
    }
}

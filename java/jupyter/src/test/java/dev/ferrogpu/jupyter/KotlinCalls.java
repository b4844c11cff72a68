package dev.ferrogpu.jupyter;

import static java.util.stream.Collectors.joining;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.TypedMemory;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.lang.reflect.Executable;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes Kotlin that calls each public method that has parameters, with an Int for each size. */
final class KotlinCalls {
  /** These longs are no sizes or offsets. */
  private static final String STAYS_LONG =
      "value|seed|address|array|mipmappedArray|stream|module|clDeviceId|handle";

  private KotlinCalls() {}

  static String ofTheWholeApi(Path jar) throws IOException {
    ModuleReference module = ModuleFinder.of(jar).findAll().iterator().next();
    Set<String> exported =
        module.descriptor().exports().stream()
            .filter(export -> !export.isQualified())
            .map(ModuleDescriptor.Exports::source)
            .collect(Collectors.toSet());
    Set<String> calls = new TreeSet<>();
    try (ModuleReader reader = module.open()) {
      for (String file : reader.list().filter(name -> name.matches("dev/.*[.]class")).toList()) {
        Class<?> type = load(file.replace(".class", "").replace('/', '.'));
        if (exported.contains(type.getPackageName()) && isPublic(type) && !type.isAnnotation()) {
          // A record's constructor takes what its accessors give.
          Stream.<Executable>concat(
                  Stream.of(type.getDeclaredMethods()),
                  type.isRecord() ? Stream.of() : Stream.of(type.getConstructors()))
              .filter(member -> Modifier.isPublic(member.getModifiers()) && !member.isSynthetic())
              .filter(
                  member -> member.getParameterCount() > 0 && !member.getName().equals("equals"))
              .forEach(member -> calls.add(call(type, member)));
        }
      }
    }
    return "fun <T> some(): T = TODO()\nfun wholeApi() {\n%s\n}\n%d"
        .formatted(String.join("\n", calls), calls.size());
  }

  private static Class<?> load(String name) {
    try {
      return Class.forName(name, false, Gpu.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new LinkageError(name, e);
    }
  }

  private static boolean isPublic(Class<?> type) {
    return type == null
        || (Modifier.isPublic(type.getModifiers()) && isPublic(type.getEnclosingClass()));
  }

  private static String call(Class<?> type, Executable member) {
    List<String> arguments = new ArrayList<>();
    for (Parameter parameter : member.getParameters()) {
      boolean size = parameter.getType() == long.class && !parameter.getName().matches(STAYS_LONG);
      String kotlin = size ? "Int" : name(parameter.getParameterizedType());
      arguments.add((parameter.isVarArgs() ? "*" : "") + "some<" + kotlin + ">()");
    }
    String target = type.getCanonicalName();
    if (member instanceof Method) {
      String receiver =
          Modifier.isStatic(member.getModifiers()) ? target : "some<" + name(type) + ">()";
      target = receiver + ".`" + member.getName() + "`";
    }
    return target + "(" + String.join(", ", arguments) + ")";
  }

  private static String name(Type type) {
    if (type instanceof TypeVariable<?> variable) {
      if (variable.getGenericDeclaration() == TypedMemory.class) {
        return variable.getName().equals("A") ? "FloatArray" : "FloatMemory";
      }
      return name(variable.getBounds()[0]);
    } else if (type instanceof WildcardType any) {
      return name(
          any.getLowerBounds().length > 0 ? any.getLowerBounds()[0] : any.getUpperBounds()[0]);
    } else if (type instanceof GenericArrayType array) {
      return "Array<" + name(array.getGenericComponentType()) + ">";
    } else if (type instanceof ParameterizedType generic) {
      return plain((Class<?>) generic.getRawType()) + arguments(generic.getActualTypeArguments());
    }
    Class<?> plain = (Class<?>) type;
    if (plain.isArray()) {
      String element = name(plain.getComponentType());
      return plain.getComponentType().isPrimitive() ? element + "Array" : "Array<" + element + ">";
    }
    return plain(plain) + arguments(plain.getTypeParameters());
  }

  private static String arguments(Type[] types) {
    return types.length == 0
        ? ""
        : Stream.of(types).map(KotlinCalls::name).collect(joining(", ", "<", ">"));
  }

  /** Kotlin has names of its own for Java's basic types. */
  private static String plain(Class<?> type) {
    String name = type.getCanonicalName();
    if (type.isPrimitive()) {
      return Character.toUpperCase(name.charAt(0)) + name.substring(1);
    }
    return name.replace("java.lang.Object", "Any")
        .replace("java.lang.Integer", "Int")
        .replaceAll(
            "java[.](lang|util)[.](String|Number|Throwable|Iterable|Collection|List|Map|Set|Long|Double)$",
            "$2");
  }
}

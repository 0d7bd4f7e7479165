package dev.loadline.spring;

import dev.loadline.core.Priority;
import dev.loadline.core.SettingsFile;
import dev.loadline.retry.CallerBuilder;
import dev.loadline.shedding.GateBuilder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;

/**
 * The properties under {@code loadline}, respelled for the one parser, which does all the checking.
 *
 * @param file the one to watch, if any
 */
record LoadlineProperties(
        Map<String, String> settings, @Nullable String file) {
    private static final ConfigurationPropertyName PREFIX = ConfigurationPropertyName.of("loadline");
    private static final List<String> KEYS = Stream.concat(GateBuilder.keys().stream(), CallerBuilder.keys().stream())
            .toList();

    /** These also hold what is not meant for us, such as the variables that Kubernetes sets for a service named loadline. */
    private static final Set<String> SHARED_SOURCES = Set.of(
            StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME,
            StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME);

    /** This and {@link Client} exist only so that an IDE can complete the keys under a name. */
    record Route(
            List<String> path,
            List<String> methods,
            Priority priority,
            String timeout,
            String quota,
            boolean exempt,
            boolean stream) {}

    record Client(List<String> hosts, String timeout, int attempts, String hedge, boolean breaker, String limit) {}

    static LoadlineProperties of(Environment environment) {
        Deque<IterableConfigurationPropertySource> weakestFirst = new ArrayDeque<>();
        ConfigurationPropertySources.get(environment).forEach(source -> {
            if (source instanceof IterableConfigurationPropertySource iterable) {
                weakestFirst.addFirst(iterable);
            }
        });
        Map<String, String> settings = new HashMap<>();
        Map<String, String> names = new HashMap<>();
        for (IterableConfigurationPropertySource source : weakestFirst) {
            boolean shared = source.getUnderlyingSource() instanceof PropertySource<?> raw
                    && SHARED_SOURCES.contains(raw.getName());
            Binder binder = new Binder(List.of(source), new PropertySourcesPlaceholdersResolver(environment));
            source.stream()
                    .filter(PREFIX::isAncestorOf)
                    .map(LoadlineProperties::withoutIndex)
                    .distinct()
                    .forEach(name -> {
                        String key = key(name, names);
                        if (!shared
                                || KEYS.stream()
                                        .anyMatch(known -> firstWord(known).equals(firstWord(key)))) {
                            settings.put(
                                    key,
                                    String.join(
                                            ",",
                                            binder.bind(name, Bindable.listOf(String.class))
                                                    .orElseGet(List::of)));
                        }
                    });
        }
        // YAML reads a bare "off" as a boolean.
        settings.replace("mode", "false", "off");
        String file = settings.remove(SettingsFile.KEY);
        return new LoadlineProperties(settings, file);
    }

    /** Whether any host is named now, or may be later. */
    boolean mayNameHosts() {
        return file != null || settings.keySet().stream().anyMatch(key -> key.startsWith("client"));
    }

    private static ConfigurationPropertyName withoutIndex(ConfigurationPropertyName name) {
        return name.isNumericIndex(name.getNumberOfElements() - 1) ? name.getParent() : name;
    }

    /** Spring ignores dashes and letter case, and environment variables have neither. A name keeps its first spelling. */
    private static String key(ConfigurationPropertyName name, Map<String, String> names) {
        List<String> words = IntStream.range(1, name.getNumberOfElements())
                .mapToObj(i -> name.getElement(i, ConfigurationPropertyName.Form.ORIGINAL))
                .toList();
        String given = String.join(".", words);
        String middle = words.size() < 3 ? "" : String.join(".", words.subList(1, words.size() - 1));
        String own = names.computeIfAbsent(uniform(middle), unused -> middle);
        return KEYS.stream()
                .map(known -> known.replace("NAME", own))
                .filter(known -> !known.contains("..") && uniform(known).equals(uniform(given)))
                .findFirst()
                .orElse(given);
    }

    private static String uniform(String text) {
        return text.replaceAll("[._-]", "").toLowerCase(Locale.ROOT);
    }

    private static String firstWord(String key) {
        return key.split("\\.", 2)[0];
    }
}

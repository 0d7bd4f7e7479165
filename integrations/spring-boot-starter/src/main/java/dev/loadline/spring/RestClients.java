package dev.loadline.spring;

import dev.loadline.retry.Caller;
import java.util.ArrayList;
import java.util.List;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;

/** Keeps our interceptor last. In Spring 6 a second attempt skips those that come after it, such as one that signs the request. */
@SuppressWarnings({"deprecation", "removal"}) // RestTemplate is what many applications have.
final class RestClients {
    private RestClients() {}

    /** A template's interceptors can be added to at any time. Ours then stops retrying. */
    static RestTemplate install(RestTemplate template, Caller caller) {
        List<ClientHttpRequestInterceptor> interceptors = new ArrayList<>(template.getInterceptors());
        moveLast(
                interceptors,
                new BlockingCalls(
                        caller,
                        () -> template.getInterceptors()
                                        .get(template.getInterceptors().size() - 1)
                                instanceof BlockingCalls));
        template.setInterceptors(interceptors);
        return template;
    }

    static RestClient.Builder install(RestClient.Builder builder, Caller caller) {
        return builder.requestInterceptors(
                interceptors -> moveLast(interceptors, new BlockingCalls(caller, () -> true)));
    }

    private static void moveLast(List<ClientHttpRequestInterceptor> interceptors, BlockingCalls ours) {
        interceptors.removeIf(BlockingCalls.class::isInstance);
        interceptors.add(ours);
    }

    /** A builder that installs the interceptor as it builds, as do all builders that come from it or its clients. */
    static RestClient.Builder watch(RestClient.Builder builder, Caller caller) {
        return proxy(RestClient.Builder.class, builder, caller);
    }

    private static <T> T proxy(Class<T> type, T target, Caller caller) {
        ProxyFactory factory = new ProxyFactory(target);
        factory.addAdvice((MethodInterceptor) call -> {
            if (target instanceof RestClient.Builder builder
                    && call.getMethod().getName().equals("build")) {
                return proxy(RestClient.class, install(builder, caller).build(), caller);
            }
            Object result = call.proceed();
            return result != target && result instanceof RestClient.Builder other ? watch(other, caller) : result;
        });
        return type.cast(factory.getProxy(type.getClassLoader()));
    }
}

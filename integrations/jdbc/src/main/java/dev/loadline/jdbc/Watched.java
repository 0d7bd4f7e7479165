package dev.loadline.jdbc;

import static java.util.Objects.requireNonNull;

import dev.loadline.core.Deadline;
import dev.loadline.core.DeadlineExceededException;
import dev.loadline.core.RequestContext;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Stands in front of a connection or a statement, and passes on everything but the execution of SQL. */
final class Watched implements InvocationHandler {
    private static final Pattern ENDS_TRANSACTION = Pattern.compile("(?i)\\s*(commit|rollback|end|abort|release)\\b");

    private final Object target;

    /** Null for a connection. */
    private final @Nullable Connection owner;

    private final @Nullable Object preparedSql;

    private Watched(Object target, @Nullable Connection owner, @Nullable Object preparedSql) {
        this.target = target;
        this.owner = owner;
        this.preparedSql = preparedSql;
    }

    static Connection connection(Connection connection) {
        return proxy(Connection.class, new Watched(connection, null, null));
    }

    private static <T> T proxy(Class<T> type, Watched handler) {
        return type.cast(Proxy.newProxyInstance(Watched.class.getClassLoader(), new Class<?>[] {type}, handler));
    }

    static Deadline requireTimeLeft(String when) throws SQLTimeoutException {
        Deadline deadline = RequestContext.current().deadline();
        if (deadline.isExpired()) {
            throw timeout(when, null);
        }
        return deadline;
    }

    /** The state is the standard's for a cancelled statement. */
    static SQLTimeoutException timeout(String when, @Nullable SQLException drivers) {
        String message = "The deadline passed " + when;
        SQLTimeoutException timeout = new SQLTimeoutException(message, "57014", new DeadlineExceededException(message));
        if (drivers != null) {
            timeout.addSuppressed(drivers);
        }
        return timeout;
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments) throws Throwable {
        Object first = arguments == null ? null : arguments[0];
        String name = method.getName();
        if (name.equals("equals")) {
            return proxy == first;
        }
        if (name.equals("unwrap") && first instanceof Class<?> type && type.isInstance(proxy)) {
            return proxy;
        }
        if (owner == null) {
            Object result = pass(method, arguments);
            return result != null && Statement.class.isAssignableFrom(method.getReturnType())
                    ? proxy(method.getReturnType(), new Watched(result, (Connection) proxy, first))
                    : result;
        }
        if (name.equals("getConnection")) {
            return owner;
        }
        if (!name.startsWith("execute")
                || !RequestContext.current().deadline().isFinite()
                || ((first != null ? first : preparedSql) instanceof String sql
                        && ENDS_TRANSACTION.matcher(sql).lookingAt())) {
            return pass(method, arguments);
        }
        Cancellation cancellation =
                new Cancellation((Statement) target, owner, requireTimeLeft("before the statement could start"));
        try {
            return pass(method, arguments);
        } catch (SQLException e) {
            throw cancellation.end() ? timeout("while the statement was running", e) : e;
        } finally {
            cancellation.end();
        }
    }

    private @Nullable Object pass(Method method, Object @Nullable [] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw requireNonNull(e.getCause());
        }
    }
}

package dev.loadline.servlet;

import static java.util.Objects.requireNonNull;

import dev.loadline.core.SettingsFile;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.status.StatusView;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Serves the {@link StatusView} of the application's {@link LoadlineFilter}. Load it on start-up, so that it counts from
 * then; protect it as you would any admin page; and exempt its path, so that it answers under overload.
 */
public final class StatusServlet extends HttpServlet {
    private static final long serialVersionUID = 1;

    private transient @Nullable StatusView view;

    public StatusServlet() {}

    @Override
    public void init() throws ServletException {
        if (!(getServletContext().getAttribute(Gate.class.getName()) instanceof Gate gate)) {
            throw new ServletException("StatusServlet needs a LoadlineFilter in the same application");
        }
        view = new StatusView(gate);
        if (getServletContext().getAttribute(SettingsFile.class.getName()) instanceof SettingsFile file) {
            view.show("settings file", () -> List.of(file.state()));
        }
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        ResponseGuard.write(requireNonNull(view).reply(request.getHeader("Accept")), response);
    }

    @Override
    public void destroy() {
        requireNonNull(view).close();
    }
}

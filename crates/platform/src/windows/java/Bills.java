import java.awt.Dimension;
import java.awt.FlowLayout;
import java.io.IOException;
import javax.swing.*;

/** A Swing form for the test of the Java Access Bridge. The argument is its title. It ends when its input closes. */
public final class Bills {
    public static void main(String[] arguments) throws IOException {
        SwingUtilities.invokeLater(() -> show(arguments[0]));
        System.in.read();
        System.exit(0);
    }

    private static JScrollPane scrolling(JComponent content) {
        JScrollPane pane = new JScrollPane(content);
        pane.setPreferredSize(new Dimension(180, 90));
        return pane;
    }

    private static void show(String title) {
        JFrame window = new JFrame(title);
        window.setLayout(new FlowLayout());
        JMenu file = new JMenu("File");
        file.add(new JMenuItem("Print"));
        window.setJMenuBar(new JMenuBar());
        window.getJMenuBar().add(file);
        JTextField customer = new JTextField("\u5f20\u4e09", 8);
        JLabel label = new JLabel("Customer");
        label.setLabelFor(customer);
        Object[][] rows = {{"Rent", 900}, {"Tax", 40}};
        JTable table = new JTable(rows, new String[] {"Item", "Amount"});
        JButton save = new JButton("Save");
        save.addActionListener(event ->
            customer.setText("saved " + table.getSelectedRow() + "," + table.getSelectedColumn()));
        window.add(label);
        window.add(customer);
        window.add(new JPasswordField("CANARY", 6));
        window.add(new JCheckBox("Paid", true));
        window.add(new JComboBox<>(new String[] {"Wuhan", "Xian"}));
        window.add(scrolling(table));
        window.add(scrolling(new JList<>(new String[] {"Ann", "Bob"})));
        window.add(scrolling(new JTree(new String[] {"Costs"})));
        window.add(save);
        window.setBounds(40, 40, 640, 320);
        window.setVisible(true);
    }
}

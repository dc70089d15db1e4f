// Spends its time in known methods, for the seconds that it is given.
public class Spin {
    static long sink;

    static void leaf(int rounds) {
        for (int i = 0; i < rounds; i++) sink = sink * 31 + i;
    }

    static void lateLeaf(int rounds) {
        for (int i = 0; i < rounds; i++) sink = sink * 37 + i;
    }

    static void middle(boolean isLate) {
        if (isLate) lateLeaf(20000);
        else leaf(20000);
    }

    static void outer(boolean isLate) {
        middle(isLate);
    }

    // A file by the name of the second argument makes it change over to lateLeaf.
    public static void main(String[] arguments) {
        long end = System.nanoTime() + (long) (Double.parseDouble(arguments[0]) * 1e9);
        java.io.File sign = new java.io.File(arguments.length > 1 ? arguments[1] : "");
        for (int round = 0; System.nanoTime() < end; round++) {
            boolean isLate = sign.exists();
            for (int i = 0; i < 100; i++) outer(isLate);
            if (round == 100) System.out.println("warm");
        }
    }
}

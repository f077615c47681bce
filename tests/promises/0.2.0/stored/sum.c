int total;

int main(void) {
    for (int n = 1; n <= 10; n++) total += n;
    return total;
}
